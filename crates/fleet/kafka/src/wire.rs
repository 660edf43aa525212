//! Between messages and the model's types. Whatever comes off the wire is validated here.

use std::sync::Arc;

use bytes::Bytes;
use prost::Message;
pub use tapswarm_api::v1::inference_reply::Outcome;
use tapswarm_api::v1::{Answer, PastGesture};
pub use tapswarm_api::v1::{InferenceReply, InferenceRequest, Question};
use tapswarm_core::ModelName;
use tapswarm_mubot::features::{
    CUE_NUMBERS, CUE_WORDS, Cue, FEATURE_VERSION, GESTURE_VALUES, Gesture, GestureKind, MAX_BLOCKS,
    Sketch, VOCABULARY,
};
use tapswarm_mubot::{AdviceError, Kernel, MAX_TARGETS, Mixture, Prediction, Request, SCREENS};

pub const MAX_MESSAGE_BYTES: usize = 256 << 10;
pub const SENDER_BYTES: usize = 16;
/// Far beyond any real cue, and too small to overflow in the scorer and spoil a whole batch.
const MAX_CUE_NUMBER: f32 = 1e6;
const KERNEL_VALUES: usize = 1 + 2 * GESTURE_VALUES;

pub fn question(model: &ModelName, request: &Request) -> Question {
    let sketch = |sketch: &Arc<Sketch>| Bytes::copy_from_slice(sketch.blocks().as_flattened());
    let gesture = |&Gesture { kind, x, y }| PastGesture {
        kind: kind.map_or(0, |kind| kind as u32 + 1),
        x,
        y,
    };
    let cues = || request.cues.iter();
    Question {
        feature_version: FEATURE_VERSION,
        model: model.to_string(),
        sketches: request.sketches.iter().map(sketch).collect(),
        gestures: request.gestures.iter().map(gesture).collect(),
        cue_numbers: cues().flat_map(|cue| cue.numbers).flat_map(f32::to_le_bytes).collect(),
        cue_words: cues().flat_map(|cue| cue.words).flat_map(u16::to_le_bytes).collect(),
    }
}

/// Nothing for a message that does not even say where its reply should go.
pub fn read_request(value: Bytes) -> Option<InferenceRequest> {
    let value = Some(value).filter(|value| value.len() <= MAX_MESSAGE_BYTES)?;
    let request = InferenceRequest::decode(value).ok()?;
    (request.sender.len() == SENDER_BYTES && request.reply_partition >= 0).then_some(request)
}

/// The error is what to reply.
pub fn read_question(question: &Question) -> Result<(ModelName, Request), Outcome> {
    if question.feature_version != FEATURE_VERSION {
        return Err(Outcome::Refusal(format!(
            "the host sends feature version {}, and the inference worker reads version \
             {FEATURE_VERSION}; run the same tapswarm on both",
            question.feature_version
        )));
    }
    let malformed = |field: &str| Outcome::Failure(format!("the request has malformed {field}"));
    let model = question.model.parse().map_err(|_| malformed("model name"))?;
    let request = Request {
        sketches: exactly::<_, _, SCREENS>(&question.sketches, read_sketch)
            .ok_or_else(|| malformed("sketches"))?,
        gestures: exactly(&question.gestures, read_gesture).ok_or_else(|| malformed("gestures"))?,
        cues: read_cues(question).ok_or_else(|| malformed("cues"))?,
    };
    Ok((model, request))
}

pub fn answer(prediction: Prediction) -> Outcome {
    let kernels = prediction.mixture.kernels();
    let mut bytes = Vec::with_capacity(kernels.len() * KERNEL_VALUES * size_of::<f32>());
    for Kernel { weight, mean, deviation } in kernels {
        bytes.extend(weight.to_le_bytes());
        bytes.extend(mean.map(f32::to_le_bytes).as_flattened());
        bytes.extend(deviation.map(f32::to_le_bytes).as_flattened());
    }
    Outcome::Answer(Answer {
        version: prediction.version.to_string(),
        kernels: bytes.into(),
        scores: prediction.scores,
        mixture_power: prediction.mixture_power,
    })
}

pub fn read_reply(value: &[u8]) -> Option<InferenceReply> {
    InferenceReply::decode(Some(value).filter(|value| value.len() <= MAX_MESSAGE_BYTES)?).ok()
}

/// `cues` is how many the question had.
pub fn read_outcome(outcome: Option<Outcome>, cues: usize) -> Result<Prediction, AdviceError> {
    let answer = match outcome {
        Some(Outcome::Refusal(why)) => return Err(AdviceError::UnknownModel(why.into())),
        Some(Outcome::Failure(why)) => return Err(AdviceError::Missed(why.into())),
        Some(Outcome::Answer(answer)) => read_answer(answer, cues),
        None => None,
    };
    answer.ok_or_else(|| AdviceError::Missed("the worker's answer is malformed".into()))
}

fn read_answer(answer: Answer, cues: usize) -> Option<Prediction> {
    let Answer { version, kernels, scores, mixture_power } = answer;
    let kernel = |values: &[[u8; 4]; KERNEL_VALUES]| {
        let from =
            |first: usize| std::array::from_fn(|axis| f32::from_le_bytes(values[first + axis]));
        Kernel {
            weight: f32::from_le_bytes(values[0]),
            mean: from(1),
            deviation: from(1 + GESTURE_VALUES),
        }
    };
    let mixture = Mixture::new(whole(whole(&kernels)?)?.iter().map(kernel).collect())?;
    let is_sound = [0, cues].contains(&scores.len())
        && scores.iter().chain([&mixture_power]).all(|score| score.is_finite())
        && version.parse::<ModelName>().is_ok();
    is_sound.then(|| Prediction { version: version.into(), mixture, scores, mixture_power })
}

fn read_sketch(bytes: &Bytes) -> Option<Arc<Sketch>> {
    let blocks = whole(bytes).filter(|blocks| blocks.len() <= MAX_BLOCKS)?;
    let sketch = Sketch::from_blocks(blocks.iter().copied());
    (sketch.blocks().len() == blocks.len()).then(|| Arc::new(sketch))
}

fn read_gesture(&PastGesture { kind, x, y }: &PastGesture) -> Option<Gesture> {
    let kind = match kind.checked_sub(1) {
        Some(index) => Some(*GestureKind::ALL.get(index as usize)?),
        None => None,
    };
    [x, y].iter().all(|share| (0.0..=1.0).contains(share)).then_some(Gesture { kind, x, y })
}

fn read_cues(question: &Question) -> Option<Vec<Cue>> {
    let numbers: &[[_; CUE_NUMBERS]] = whole(whole(&question.cue_numbers)?)?;
    let words: &[[_; CUE_WORDS]] = whole(whole(&question.cue_words)?)?;
    if numbers.len() != words.len() || numbers.len() > MAX_TARGETS {
        return None;
    }
    let cue = |(numbers, words): (&[_; CUE_NUMBERS], &[_; CUE_WORDS])| Cue {
        numbers: numbers.map(f32::from_le_bytes),
        words: words.map(u16::from_le_bytes),
    };
    let cues: Vec<_> = numbers.iter().zip(words).map(cue).collect();
    // Folds do not stop early, which lets them compare many values at a time.
    let is_sound = |cue: &Cue| {
        cue.numbers.iter().fold(true, |all, number| all & (number.abs() <= MAX_CUE_NUMBER))
            && cue.words.iter().fold(true, |all, &word| all & (word < VOCABULARY))
    };
    cues.iter().all(is_sound).then_some(cues)
}

/// In groups of `N`, if none is left over.
fn whole<T, const N: usize>(items: &[T]) -> Option<&[[T; N]]> {
    let (groups, rest) = items.as_chunks();
    rest.is_empty().then_some(groups)
}

fn exactly<T, U, const N: usize>(items: &[T], read: fn(&T) -> Option<U>) -> Option<[U; N]> {
    let items: &[T; N] = items.try_into().ok()?;
    items.iter().map(read).collect::<Option<Vec<_>>>()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(blocks: usize, cues: usize) -> Request {
        let sketch = |left| Arc::new(Sketch::from_blocks(vec![[left, 2, 30, 40]; blocks]));
        let gesture = |kind| Gesture { kind, x: 0.25, y: 1.0 };
        Request {
            sketches: [0, 1, 2, 3].map(sketch),
            gestures: [None, Some(GestureKind::Tap), Some(GestureKind::Text)].map(gesture),
            cues: vec![
                Cue { numbers: [-0.5; CUE_NUMBERS], words: [VOCABULARY - 1; CUE_WORDS] };
                cues
            ],
        }
    }

    #[test]
    fn the_smallest_and_the_largest_request_arrive_whole() {
        for request in [request(0, 0), request(MAX_BLOCKS, MAX_TARGETS)] {
            let model: ModelName = "shop-3:mubot".parse().unwrap();
            let (sender, question) =
                (vec![7; SENDER_BYTES].into(), Some(question(&model, &request)));
            let sent = InferenceRequest { sender, question, ..Default::default() }.encode_to_vec();
            let question = read_request(sent.into()).unwrap().question.unwrap();
            assert_eq!(read_question(&question), Ok((model, request)));
        }
    }

    #[test]
    fn each_fault_in_a_question_is_named() {
        type Spoil = fn(&mut Question);
        let cases: [(&str, Spoil); 11] = [
            ("feature version 99", |it| it.feature_version = 99),
            ("model name", |it| it.model = "../x".into()),
            ("sketches", |it| it.sketches.truncate(3)),
            ("sketches", |it| it.sketches[0].truncate(3)),
            ("sketches", |it| it.sketches[0] = vec![0, 0, 255, 255].into()),
            ("gestures", |it| it.gestures[0].kind = 8),
            ("gestures", |it| it.gestures[0].x = f32::NAN),
            ("cues", |it| it.cue_words.clear()),
            ("cues", |it| it.cue_words = vec![255; it.cue_words.len()].into()),
            ("cues", |it| it.cue_numbers = vec![255; it.cue_numbers.len()].into()),
            ("cues", |it| *it = question(&ModelName::default(), &request(1, MAX_TARGETS + 1))),
        ];
        for (words, spoil) in cases {
            let mut question = question(&ModelName::default(), &request(2, 2));
            spoil(&mut question);
            let error = read_outcome(read_question(&question).err(), 2).unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
        }
    }

    #[test]
    fn an_answer_arrives_whole_or_not_at_all() {
        let values = |first: f32| std::array::from_fn(|axis| first + axis as f32);
        let kernel = |weight| Kernel { weight, mean: values(-weight), deviation: values(20.0) };
        let mixture = Mixture::new(vec![kernel(0.25), kernel(0.75)]).unwrap();
        let sound = Prediction {
            version: "v1".into(),
            mixture,
            scores: vec![1.0, -2.0],
            mixture_power: 0.5,
        };
        assert_eq!(read_outcome(Some(answer(sound.clone())), 2), Ok(sound.clone()));
        let spoilers: [fn(&mut Answer); 4] = [
            |it| it.kernels.truncate(80),
            |it| it.scores.push(0.0),
            |it| it.scores[0] = f32::INFINITY,
            |it| it.version = "<b>".into(),
        ];
        for spoil in spoilers {
            let Outcome::Answer(mut answer) = answer(sound.clone()) else { panic!("no answer") };
            spoil(&mut answer);
            assert_eq!(read_answer(answer, 2), None);
        }
    }
}
