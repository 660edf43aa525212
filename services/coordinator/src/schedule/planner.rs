//! The scheduler's phases: keep, meet minimums, share out the rest.

use std::cmp::Reverse;
use std::time::Duration;

/// Waiting this long is worth one point of priority.
const AGEING: Duration = Duration::from_secs(60);

/// What one campaign wants. Demands are listed oldest first.
#[derive(Clone, Debug)]
pub(crate) struct Demand {
    /// Campaigns of one team have the same number, which is below the number of demands.
    pub(crate) team: usize,
    pub(crate) priority: u32,
    /// How long it has been short of its minimum.
    pub(crate) waited: Duration,
    /// A started campaign takes any phones it can get; others take their minimum or none.
    pub(crate) has_started: bool,
    pub(crate) min: usize,
    pub(crate) max: usize,
    /// For each phone, whether the campaign can use it.
    pub(crate) suits: Vec<bool>,
}

/// For each phone, the index of its campaign's demand.
pub(crate) type Plan = Vec<Option<usize>>;

pub(crate) fn schedule(demands: &[Demand], previous: &Plan) -> Plan {
    let mut planner = Planner::keeping(demands, previous);
    // Sharing out can leave a phone spare that a waiting campaign suits, hence the loop. It ends
    // since no phase takes a campaign below its minimum.
    loop {
        planner.meet_minimums();
        if !planner.share_out() {
            return planner.plan;
        }
    }
}

/// The campaigns that have not started, in the order in which they would get their minimums if phones
/// came free. `held` is how many each campaign has now. No demand's `suits` is read.
pub(crate) fn queue(demands: &[Demand], held: &[usize]) -> Vec<usize> {
    let mut planner = Planner::keeping(demands, &Plan::new());
    held.iter().enumerate().for_each(|(campaign, &count)| planner.add_held(campaign, count));
    let mut waiting = Vec::from_iter((0..demands.len()).filter(|&it| !demands[it].has_started));
    let mut queue = Vec::new();
    while let Some(campaign) = planner.take_next_in_line(&mut waiting) {
        planner.add_held(campaign, demands[campaign].min.saturating_sub(held[campaign]));
        queue.push(campaign);
    }
    queue
}

impl Demand {
    /// Campaigns get their minimums in the order of this, highest first.
    fn urgency(&self) -> u64 {
        u64::from(self.priority) + self.waited.as_secs() / AGEING.as_secs()
    }
}

struct Planner<'a> {
    demands: &'a [Demand],
    plan: Plan,
    held: Vec<usize>,
    held_by_team: Vec<usize>,
    /// Those that the fewest campaigns can use come first, which leaves the others free.
    phones: Vec<usize>,
}

impl<'a> Planner<'a> {
    fn keeping(demands: &'a [Demand], previous: &Plan) -> Self {
        let mut phones: Vec<_> = (0..previous.len()).collect();
        phones.sort_by_cached_key(|&phone| {
            demands.iter().filter(|demand| demand.suits[phone]).count()
        });
        let counts = vec![0; demands.len()];
        let mut planner = Self {
            demands,
            plan: vec![None; previous.len()],
            held: counts.clone(),
            held_by_team: counts,
            phones,
        };
        for (phone, &campaign) in previous.iter().enumerate() {
            let can_stay = |&campaign: &usize| {
                demands[campaign].suits[phone] && planner.held[campaign] < demands[campaign].max
            };
            planner.assign(phone, campaign.filter(can_stay));
        }
        for phone in 0..previous.len() {
            if planner.plan[phone].is_some_and(|campaign| !planner.is_admitted(campaign)) {
                planner.assign(phone, None);
            }
        }
        planner
    }

    fn assign(&mut self, phone: usize, campaign: Option<usize>) {
        if let Some(old) = std::mem::replace(&mut self.plan[phone], campaign) {
            self.held[old] -= 1;
            self.held_by_team[self.demands[old].team] -= 1;
        }
        if let Some(new) = campaign {
            self.add_held(new, 1);
        }
    }

    fn add_held(&mut self, campaign: usize, count: usize) {
        self.held[campaign] += count;
        self.held_by_team[self.demands[campaign].team] += count;
    }

    fn take_next_in_line(&self, short: &mut Vec<usize>) -> Option<usize> {
        let rank = |&campaign: &usize| {
            let demand = &self.demands[campaign];
            (Reverse(demand.urgency()), !demand.has_started, self.load(campaign))
        };
        let next = short.iter().copied().min_by_key(rank)?;
        short.retain(|&other| other != next);
        Some(next)
    }

    fn is_admitted(&self, campaign: usize) -> bool {
        self.demands[campaign].has_started || self.held[campaign] >= self.demands[campaign].min
    }

    /// Lower deserves the next phone more.
    fn load(&self, campaign: usize) -> (usize, usize, usize) {
        (self.held_by_team[self.demands[campaign].team], self.held[campaign], campaign)
    }

    fn meet_minimums(&mut self) {
        let mut held_back = vec![false; self.plan.len()];
        let mut short: Vec<_> = (0..self.demands.len())
            .filter(|&index| self.held[index] < self.demands[index].min)
            .collect();
        while let Some(campaign) = self.take_next_in_line(&mut short) {
            let demand = &self.demands[campaign];
            let could_ever_fit = demand.suits.iter().filter(|&&suits| suits).count() >= demand.min;
            let is_filled =
                (demand.has_started || could_ever_fit) && self.fill(campaign, &held_back);
            if could_ever_fit && !is_filled {
                held_back
                    .iter_mut()
                    .zip(&demand.suits)
                    .for_each(|(held_back, suits)| *held_back |= suits);
            }
        }
    }

    /// Tries to bring the campaign to its minimum, and says whether it got there.
    fn fill(&mut self, campaign: usize, held_back: &[bool]) -> bool {
        let demand = &self.demands[campaign];
        let mut taken = Vec::new();
        while self.held[campaign] < demand.min {
            let may_take_from =
                |donor: usize| u64::from(self.demands[donor].priority) <= demand.urgency();
            let Some(phone) =
                self.find(|phone| demand.suits[phone] && !held_back[phone], may_take_from)
            else {
                if !demand.has_started {
                    taken.into_iter().for_each(|(phone, owner)| self.assign(phone, owner));
                }
                return false;
            };
            taken.push((phone, self.plan[phone]));
            self.assign(phone, Some(campaign));
        }
        true
    }

    /// Moves one phone at a time to the most deserving campaign, and says whether any moved. Each
    /// move uses a free phone, raises the sum of priorities or evens out the shares, so this ends.
    fn share_out(&mut self) -> bool {
        let mut has_moved = false;
        loop {
            let wants_more = |&index: &usize| {
                self.is_admitted(index) && self.held[index] < self.demands[index].max
            };
            let mut takers: Vec<_> = (0..self.demands.len()).filter(wants_more).collect();
            takers.sort_by_key(|&taker| (Reverse(self.demands[taker].priority), self.load(taker)));
            let best_move = takers.into_iter().find_map(|taker| {
                let phone = self.find(
                    |phone| self.demands[taker].suits[phone],
                    |donor| self.is_owed(taker, donor),
                )?;
                Some((phone, taker))
            });
            let Some((phone, taker)) = best_move else { return has_moved };
            self.assign(phone, Some(taker));
            has_moved = true;
        }
    }

    /// A difference of one is left alone: moving a phone would only turn it around.
    fn is_owed(&self, taker: usize, donor: usize) -> bool {
        let (taking, giving) = (&self.demands[taker], &self.demands[donor]);
        if taking.priority != giving.priority {
            taking.priority > giving.priority
        } else if taking.team != giving.team {
            self.held_by_team[giving.team] >= self.held_by_team[taking.team] + 2
        } else {
            self.held[donor] >= self.held[taker] + 2
        }
    }

    /// A free phone, or else one that the least deserving donor holds beyond its minimum.
    fn find(
        &self,
        is_usable: impl Fn(usize) -> bool,
        may_take_from: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let usable = || self.phones.iter().copied().filter(|&phone| is_usable(phone));
        usable().find(|&phone| self.plan[phone].is_none()).or_else(|| {
            let spare = usable().filter_map(|phone| Some((phone, self.plan[phone]?)));
            spare
                .filter(|&(_, donor)| {
                    self.held[donor] > self.demands[donor].min && may_take_from(donor)
                })
                .max_by_key(|&(_, donor)| (Reverse(self.demands[donor].priority), self.load(donor)))
                .map(|(phone, _)| phone)
        })
    }
}
