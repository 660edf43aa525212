use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::features::Sketch;
use crate::{Input, Manifest, Part, Predictor, Request, Runtime, RuntimeError, SCREENS, Values};

/// Encodes a map as the count of its lit cells, and answers with those of the four screens.
struct Echo(Arc<AtomicUsize>);

impl Runtime for Echo {
    fn run(&mut self, part: Part, inputs: Vec<Input>) -> Result<Vec<Vec<f32>>, RuntimeError> {
        let (Values::Floats(values), rows) = (&inputs[0].values, inputs[0].shape[0]) else {
            panic!("every graph takes floats first");
        };
        Ok(match part {
            Part::Encoder => {
                self.0.fetch_add(1, Ordering::Relaxed);
                vec![vec![values.iter().sum()]]
            }
            Part::Sequence => {
                let means = values.chunks(SCREENS).flat_map(|it| [it, &[0.0; 5]].concat());
                vec![vec![1.0; rows], means.collect(), vec![1.0; rows * 9]]
            }
            Part::Scorer => vec![vec![0.0; rows]],
        })
    }
}

fn request(widths: [u8; SCREENS]) -> Request {
    let sketches = widths.map(|width| Arc::new(Sketch::from_blocks([[0, 0, width, 1]])));
    Request { sketches, gestures: Default::default(), cues: Vec::new() }
}

#[test]
fn each_layout_is_encoded_once_and_keeps_its_own_features() {
    let runs = Arc::new(AtomicUsize::new(0));
    let manifest = Manifest { version: "a".into(), uses_scorer: true, mixture_power: 1.0 };
    let mut predictor = Predictor::new(Box::new(Echo(runs.clone())), manifest).unwrap();
    let (before, widths) = (predictor.cache_counts(), [[1, 2, 3, 1], [2, 3, 1, 4]]);
    runs.store(0, Ordering::Relaxed);
    for _ in 0..2 {
        let answers = predictor.predict(&widths.map(request).each_ref()).unwrap();
        let echoed = [0, 1].map(|row| answers[row].mixture.kernels()[0].mean[..SCREENS].to_vec());
        assert_eq!(echoed, widths.map(|it| it.map(f32::from).to_vec()));
    }
    let after = predictor.cache_counts();
    assert_eq!(runs.load(Ordering::Relaxed), 4);
    assert_eq!((after.hits - before.hits, after.misses - before.misses), (12, 4));
}
