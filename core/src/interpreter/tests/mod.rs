mod generator;
mod pipelines;
