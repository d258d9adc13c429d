import worker from "built/lab.worker.js";
import { launch } from "./page";

/** Storing the rest of the site waits until the first graph has had the network to itself. */
function keepOffline(): void {
  if (!document.querySelector(".splash, [aria-busy=true]")) {
    // Insecure origins and some private windows have no service workers; the site then needs the network.
    navigator.serviceWorker?.register("offline.js").catch(console.warn);
  } else {
    setTimeout(keepOffline, 500);
  }
}

void launch(worker).then(keepOffline);
