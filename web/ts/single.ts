import script from "built/lab.worker.js";
import { launch } from "./page";

void launch(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
