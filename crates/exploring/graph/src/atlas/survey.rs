//! Follows one phone's steps, and writes what they show into the atlas.

use tapswarm_core::{ActionKind, LandmarkId, MethodKey, ReplayStep, ScreenId};

use super::{ANYWHERE, Atlas, Landmark, Route, Site};

const MAX_DEPTH: usize = 64;
const MAX_PREPARATION: usize = 12;
/// A step that types a very long text is no way to anywhere, and would fill the store.
const MAX_STEP_BYTES: usize = 1500;

#[derive(Default)]
pub struct Survey {
    /// The screens that Back should lead through, each with what has been done on it.
    visits: Vec<(LandmarkId, Vec<ReplayStep>)>,
    here: Option<(Landmark, ScreenId)>,
    /// The step that has yet to show where it led, and where it was taken.
    pending: Option<(LandmarkId, ReplayStep)>,
    ran: Vec<MethodKey>,
    /// A screen on its side has other widgets in reach.
    is_rotated: bool,
}

impl Survey {
    /// The screen of the app that was last seen, unless the display is turned.
    pub fn here(&self) -> Option<&Landmark> {
        self.here.as_ref().filter(|_| !self.is_rotated).map(|(landmark, _)| landmark)
    }

    pub fn take(&mut self, step: ReplayStep, atlas: &mut Atlas) {
        // The step before has crashed the app, or closed it.
        self.conclude(None, atlas);
        match step.kind {
            ActionKind::Launch => *self = Self::default(),
            ActionKind::Open => (self.visits, self.here) = Default::default(),
            ActionKind::Rotate => self.is_rotated = step.key != Some(0),
            _ => {}
        }
        let is_from_anywhere = matches!(step.kind, ActionKind::Launch | ActionKind::Open);
        let from = self.visits.last().map(|visit| visit.0);
        self.pending = is_from_anywhere.then_some(ANYWHERE).or(from).zip(Some(step));
    }

    pub fn ran(&mut self, methods: impl IntoIterator<Item = MethodKey>) {
        self.ran.extend(methods);
    }

    /// The next screen need not be where the last step leads.
    pub fn lose_way(&mut self) {
        (self.pending, self.ran) = Default::default();
    }

    /// `look` is the exact screen. `widgets` is asked only where it may have new ones.
    pub fn arrive(
        &mut self,
        landmark: Landmark,
        look: ScreenId,
        widgets: impl FnOnce() -> Vec<u32>,
        atlas: &mut Atlas,
    ) {
        if self.is_rotated {
            return self.conclude(None, atlas);
        }
        let landmark = atlas.as_known(landmark);
        let (id, has_changed) =
            (landmark.id(), self.here.as_ref().is_none_or(|(_, last)| *last != look));
        let known = self.visits.iter().position(|visit| visit.0 == id);
        let has_scrolled = self.pending.as_ref().is_some_and(|(_, step)| step.kind.is_swipe());
        if known.is_none() || (has_scrolled && has_changed) {
            atlas.see(&landmark, widgets());
        }
        let in_place = self.pending.as_ref().filter(|(from, _)| *from == id);
        let in_place = in_place.map(|(_, step)| step.clone());
        self.conclude(Some(id), atlas);
        match known {
            Some(at) => self.visits.truncate(at + 1),
            None => self.visits.push((id, Vec::new())),
        }
        if self.visits.len() > MAX_DEPTH {
            self.visits.remove(0);
        }
        if let Some((step, (_, done))) = in_place.zip(self.visits.last_mut()) {
            prepare(done, step, has_changed);
        }
        self.here = Some((landmark, look));
    }

    fn conclude(&mut self, arrival: Option<LandmarkId>, atlas: &mut Atlas) {
        let ran = std::mem::take(&mut self.ran);
        let Some((from, step)) = self.pending.take() else { return };
        // Where Back leads depends on the way in, and where a double tap leads on the phone's speed.
        let can_be_repeated = !matches!(step.kind, ActionKind::Back | ActionKind::DoubleTap)
            && !step.kind.is_disturbance()
            && !self.is_rotated
            && step.size() <= MAX_STEP_BYTES;
        if !can_be_repeated {
            atlas.credit(Site { landmark: from, step: None }, &ran);
            return;
        }
        let has_code = atlas.credit(Site { landmark: from, step: Some(step.identity()) }, &ran);
        let preparation = self.visits.last().map(|visit| visit.1.clone()).unwrap_or_default();
        let to = arrival.unwrap_or(from);
        atlas.add(
            Route { from, to, preparation, step, arrivals: 1, misses: 0, failures: 0 },
            has_code,
        );
    }
}

/// Keeps of the steps that stayed on a screen those that a later one may depend on.
fn prepare(done: &mut Vec<ReplayStep>, step: ReplayStep, has_changed_screen: bool) {
    let same = done.iter().rposition(|earlier| earlier.identity() == step.identity());
    let is_tick = step.kind == ActionKind::Tap
        && step.selector.as_ref().is_some_and(|widget| widget.is_checkable());
    let (undone, is_kept) = match step.kind {
        ActionKind::Text => (same, step.size() <= MAX_STEP_BYTES),
        _ if is_tick => (same, same.is_none()),
        kind if kind.is_swipe() && has_changed_screen => {
            let undone = done.iter().rposition(|earlier| are_opposite(earlier.kind, kind));
            (undone, undone.is_none())
        }
        _ => (None, false),
    };
    undone.into_iter().for_each(|at| drop(done.remove(at)));
    done.extend((is_kept && done.len() < MAX_PREPARATION).then_some(step));
}

fn are_opposite(one: ActionKind, other: ActionKind) -> bool {
    use ActionKind::{SwipeDown, SwipeLeft, SwipeRight, SwipeUp};
    [[SwipeUp, SwipeDown], [SwipeLeft, SwipeRight]]
        .iter()
        .any(|pair| one != other && pair.contains(&one) && pair.contains(&other))
}
