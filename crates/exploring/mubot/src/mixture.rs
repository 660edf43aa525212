//! The mixture density head's answer (section III-B): Gaussian kernels over gestures.

use rand::RngExt;
use rand_distr::StandardNormal;
use tapswarm_core::Random;

use crate::features::{GESTURE_VALUES, Gesture};

#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    pub weight: f32,
    pub mean: [f32; GESTURE_VALUES],
    pub deviation: [f32; GESTURE_VALUES],
}

/// Has at least one kernel. All values are finite, and weights and deviations are not negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture(Vec<Kernel>);

impl Mixture {
    pub fn new(kernels: Vec<Kernel>) -> Option<Self> {
        let is_sound = |kernel: &Kernel| {
            let mut sizes = kernel.deviation.iter().chain([&kernel.weight]);
            kernel.mean.iter().all(|value| value.is_finite())
                && sizes.all(|size| (0.0..1e9).contains(size))
        };
        (!kernels.is_empty() && kernels.iter().all(is_sound)).then_some(Self(kernels))
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.0
    }

    pub fn sample(&self, random: &mut Random) -> Gesture {
        let kernel = &self.0[draw(self.0.iter().map(|kernel| kernel.weight), random)];
        Gesture::from_values(&std::array::from_fn(|axis| {
            kernel.mean[axis] + kernel.deviation[axis] * random.sample::<f32, _>(StandardNormal)
        }))
    }

    /// The centre of the heaviest kernel: all that a single-mode model would say.
    pub fn likeliest(&self) -> Gesture {
        let heaviest = self.0.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
        heaviest.map(|kernel| Gesture::from_values(&kernel.mean)).unwrap_or_default()
    }

    /// The density at a place, given in fractions of the screen, whatever the gesture's kind.
    pub fn density(&self, [x, y]: [f32; 2]) -> f64 {
        let along = |kernel: &Kernel, axis: usize, at: f32| {
            let deviation = f64::from(kernel.deviation[axis]).max(1e-6);
            let distance = f64::from(at - kernel.mean[axis]) / deviation;
            (-distance * distance / 2.0).exp() / (deviation * std::f64::consts::TAU.sqrt())
        };
        self.0
            .iter()
            .map(|kernel| f64::from(kernel.weight) * along(kernel, 0, x) * along(kernel, 1, y))
            .sum()
    }
}

/// An index, in proportion to the weights; 0 if they are all zero.
pub(crate) fn draw(weights: impl Iterator<Item = f32> + Clone, random: &mut Random) -> usize {
    let mut left = random.random::<f32>() * weights.clone().sum::<f32>();
    let is_reached = |weight: f32| {
        left -= weight;
        left < 0.0
    };
    weights.into_iter().position(is_reached).unwrap_or(0)
}
