import script from "workers/tools.worker.js";
import { launch } from "./page";

// The tools worker answers all that the core one does, so one copy serves as both.
const tools = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
void launch({ core: tools, tools });
