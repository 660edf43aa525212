use tapswarm_core::{Rect, Size, seeded};

use crate::features::{Gesture, GestureKind};
use crate::{Kernel, Mixture, Prediction};

fn kernel(weight: f32, kind: GestureKind, y: f32) -> Kernel {
    let mean = Gesture { kind: Some(kind), x: 0.5, y }.values();
    Kernel { weight, mean, deviation: [0.02; 9] }
}

fn two_modes() -> Mixture {
    let kernels = vec![kernel(0.25, GestureKind::Tap, 0.1), kernel(0.75, GestureKind::Text, 0.9)];
    Mixture::new(kernels).unwrap()
}

#[test]
fn samples_follow_the_kernels_weights_and_deviations() {
    let (mixture, mut random) = (two_modes(), seeded(1));
    let samples = (0..4000).map(|_| mixture.sample(&mut random));
    let taps: Vec<_> = samples.filter(|it| it.kind == Some(GestureKind::Tap)).collect();
    assert!((900..1100).contains(&taps.len()), "{}", taps.len());
    let variance = taps.iter().map(|it| (it.y - 0.1).powi(2)).sum::<f32>() / taps.len() as f32;
    assert!((variance.sqrt() - 0.02).abs() < 0.002, "{variance}");
    assert_eq!(mixture.likeliest(), Gesture { kind: Some(GestureKind::Text), x: 0.5, y: 0.9 });
}

#[test]
fn unsound_kernels_make_no_mixture() {
    for (weight, y) in [(-1.0, 0.5), (f32::NAN, 0.5), (1.0, f32::INFINITY)] {
        assert_eq!(Mixture::new(vec![kernel(weight, GestureKind::Tap, y)]), None);
    }
}

#[test]
fn shares_multiply_the_scores_by_a_power_of_the_density() {
    let first_share = |scores: Vec<f32>, mixture_power| {
        let targets = [Rect::new(0, 0, 100, 20), Rect::new(0, 80, 100, 100)];
        let prediction =
            Prediction { version: "a".into(), mixture: two_modes(), scores, mixture_power };
        (prediction.shares(&targets, Size { width: 100, height: 100 })[0] * 1000.0).round()
    };
    assert_eq!(first_share(Vec::new(), 0.0), 250.0);
    assert_eq!(first_share(vec![9_f32.ln(), 0.0], 0.0), 900.0);
    assert_eq!(first_share(vec![9_f32.ln(), 0.0], 1.0), 750.0);
}
