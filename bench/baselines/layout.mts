// `node layout.mjs ENGINE RUNS SECONDS` lays out graph.json, and prints each run's milliseconds.

import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

interface Block {
  width: number;
  height: number;
  successors: number[];
  loopDepth: number;
  isHeader: boolean;
  isLatch: boolean;
}

/** Builds a fresh input, which is not timed, and returns the layout to time. */
type Engine = () => () => void;

const WARM_UP_MS = 1000;
/** The width of a label such as "false". Only our layout is asked to make room for labels. */
const LABEL_WIDTH = 36;

const blocks = JSON.parse(readFileSync("graph.json", "utf8")) as Block[];
const edges = blocks.flatMap((block, from) => block.successors.map((to) => ({ from, to })));

async function ossa(): Promise<Engine> {
  const { instance } = await WebAssembly.instantiate(readFileSync("layout.wasm"));
  const wasm = instance.exports as Record<string, (...values: number[]) => number>;
  for (const block of blocks) wasm.add_node(block.width, block.height);
  for (const { from, to } of edges) {
    wasm.add_edge(from, to, blocks[from].successors.length > 1 ? LABEL_WIDTH : 0);
  }
  return () => wasm.lay_out;
}

/** Its constructor renders too, so this sets up only what its `layout` method reads. */
async function iongraph(): Promise<Engine> {
  // Loading it builds a settings panel, which needs a page that accepts anything.
  const page: object = new Proxy(() => undefined, { get: () => page, apply: () => page });
  Object.assign(globalThis, { document: page, window: page });
  const { Graph } = await import("iongraph-web");
  return () => {
    const nodes = blocks.map((block, id) => ({
      id,
      size: { x: block.width, y: block.height },
      loopDepth: block.loopDepth,
      attributes: block.isHeader ? ["loopheader"] : block.isLatch ? ["backedge"] : [],
      layer: -1,
      loopID: -1,
      successors: block.successors,
      predecessors: [] as number[],
      preds: [] as object[],
      succs: [] as object[],
      ...(block.isHeader && { loopHeight: 0, parentLoop: null, outgoingEdges: [] }),
    }));
    for (const { from, to } of edges) {
      nodes[from].succs.push(nodes[to]);
      nodes[to].preds.push(nodes[from]);
      nodes[to].predecessors.push(from);
      if (blocks[from].isLatch) Object.assign(nodes[to], { backedge: nodes[from] });
    }
    const graph = Object.assign(Object.create(Graph.prototype) as { layout(): void }, {
      blocks: nodes,
      blocksByID: new Map(nodes.map((node) => [node.id, node])),
      loops: [],
      numLayers: 0,
    });
    return () => graph.layout();
  };
}

async function dot(): Promise<Engine> {
  const { Graphviz } = await import("@hpcc-js/wasm-graphviz");
  const graphviz = await Graphviz.load();
  const statements = [
    'node [shape=box, fixedsize=true, label=""]',
    ...blocks.map((block, id) => `${id} [width=${block.width / 72}, height=${block.height / 72}]`),
    ...edges.map(({ from, to }) => `${from} -> ${to}`),
  ];
  const source = `digraph { ${statements.join("\n")} }`;
  return () => () => graphviz.layout(source, "plain", "dot");
}

async function dagre(): Promise<Engine> {
  const { graphlib, layout } = await import("@dagrejs/dagre");
  return () => {
    const graph = new graphlib.Graph().setGraph({});
    blocks.forEach(({ width, height }, id) => graph.setNode(String(id), { width, height }));
    for (const { from, to } of edges) graph.setEdge(String(from), String(to), {});
    return () => layout(graph);
  };
}

/** Stops early when time is up, with the samples it has. */
function measure(engine: Engine, runs: number, seconds: number): number[] {
  const samples: number[] = [];
  const collect = (): void => {
    const warmAt = performance.now() + WARM_UP_MS;
    while (samples.length < runs) {
      const layOut = engine();
      const start = performance.now();
      layOut();
      const end = performance.now();
      if (end > warmAt) samples.push(end - start);
    }
  };
  try {
    runInNewContext("collect()", { collect }, { timeout: seconds * 1000 + WARM_UP_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
  }
  return samples;
}

const engines: Record<string, () => Promise<Engine>> = { ossa, iongraph, dot, dagre };
const [name, runs, seconds] = process.argv.slice(2);
console.log(JSON.stringify(measure(await engines[name](), Number(runs), Number(seconds))));
