//! The runtime that needs no shared library.

use std::error::Error;
use std::sync::Arc;

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, ValueView};

use crate::{Bundle, Input, Part, Runtime, RuntimeError, Values};

pub struct RtenRuntime {
    /// In the order of [`Part::ALL`].
    graphs: Vec<Model>,
    /// One thread: sums then come in one order on every machine, and phones keep the other cores.
    pool: Arc<ThreadPool>,
}

impl RtenRuntime {
    pub fn start(bundle: &Bundle) -> Result<Box<dyn Runtime>, RuntimeError> {
        let load = |part| {
            let loaded = ModelOptions::with_all_ops()
                .prepack_weights(true)
                .load(bundle.graph(part).to_vec());
            loaded.map_err(|error| RuntimeError { part, problem: error.to_string() })
        };
        let graphs = Part::ALL.into_iter().map(load).collect::<Result<_, _>>()?;
        Ok(Box::new(Self { graphs, pool: Arc::new(ThreadPool::with_num_threads(1)) }))
    }

    fn evaluate(&self, part: Part, inputs: &[Input]) -> Result<Vec<Vec<f32>>, Box<dyn Error>> {
        let (graph, mut bound) = (&self.graphs[part as usize], Vec::new());
        for Input { name, shape, values } in inputs {
            let value = match values {
                Values::Floats(values) => ValueView::from_shape(shape, values)?,
                Values::Integers(values) => ValueView::from_shape(shape, values)?,
            };
            bound.push((graph.node_id(name)?, value.into()));
        }
        let wanted: Result<Vec<_>, _> =
            part.outputs().iter().map(|name| graph.node_id(name)).collect();
        let options = RunOptions::default().with_thread_pool(Some(self.pool.clone()));
        let flatten = |output: Value| match output {
            Value::FloatTensor(tensor) => Ok(tensor.into_data()),
            _ => Err("an output is not of 32-bit floats".into()),
        };
        graph.run(bound, &wanted?, Some(options))?.into_iter().map(flatten).collect()
    }
}

impl Runtime for RtenRuntime {
    fn run(&mut self, part: Part, inputs: Vec<Input>) -> Result<Vec<Vec<f32>>, RuntimeError> {
        self.evaluate(part, &inputs)
            .map_err(|error| RuntimeError { part, problem: error.to_string() })
    }
}
