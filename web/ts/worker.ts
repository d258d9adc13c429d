import start from "bindings";

// A rejected promise would go unnoticed; a reported error reaches the page.
start().catch(reportError);
