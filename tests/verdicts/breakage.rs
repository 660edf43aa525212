//! Random apps, broken at random around a crash that stays.

use rand::prelude::*;
use tapswarm_core::{Random, seeded};

use super::store::{Page, Store, Toolkit, crash_folder, page, rechecks};

const APPS: u64 = 40;
const CRASH: &str = "@crash:planted";
const TITLES: [&str; 8] =
    ["Home", "Library", "Account", "Inbox", "Garden", "Travel", "Music", "Weather"];
/// Few, so that pages share their labels.
const LABELS: [&str; 6] = ["Open", "More", "Edit", "Share", "Details", "Next"];

/// A chain of pages with the crash on its last, and their twins, which have the same buttons and no crash.
struct Planted {
    store: Store,
    /// The row to tap on each page of the chain.
    way: Vec<usize>,
}

fn twin_of(title: &str) -> String {
    format!("Other {title}")
}

impl Planted {
    fn new(random: &mut Random) -> Self {
        let titles: Vec<_> = TITLES.sample(random, 4).copied().collect();
        let titles = &titles[..random.random_range(1..=4)];
        let (mut chain, mut twins, mut way) = (Vec::new(), Vec::new(), Vec::new());
        for (depth, title) in titles.iter().enumerate() {
            let rows = random.random_range(2..=4);
            let labels: Vec<_> = LABELS.sample(random, rows).copied().collect();
            let idle = |title: &str| {
                page(title, &Vec::from_iter(labels.iter().map(|&label| (label, title))))
            };
            let (mut own, mut twin, row) =
                (idle(title), idle(&twin_of(title)), random.random_range(0..rows));
            own.links[row].1 = titles.get(depth + 1).unwrap_or(&CRASH).to_string();
            if let Some(next) = titles.get(depth + 1) {
                (own.links[(row + 1) % rows].1, twin.links[row].1) = (twin_of(next), twin_of(next));
            }
            chain.push(own);
            twins.push(twin);
            way.push(row);
        }
        let toolkit = *[Toolkit::Views, Toolkit::Rows, Toolkit::Compose, Toolkit::LazyColumn]
            .choose(random)
            .expect("there are some");
        Self { store: Store { toolkit, pages: [chain, twins].concat(), ..Store::healthy() }, way }
    }

    /// One to three things go wrong.
    fn broken(&self, random: &mut Random) -> Store {
        let mut store = self.store.clone();
        for _ in 0..random.random_range(1..=3) {
            let depth = random.random_range(0..self.way.len());
            let Page { title, links } = &mut store.pages[depth];
            let (row, rows) = (self.way[depth], links.len());
            let is_last = links.iter().any(|(_, to)| to == CRASH);
            match random.random_range(0..7) {
                0 => store.password = "changed".to_owned(),
                1 => links.shuffle(random),
                2 => links[row].0 = "Renamed".to_owned(),
                // It moves down under another name, and a new button takes its place.
                3 => {
                    let (_, to) =
                        std::mem::replace(&mut links[row], ("New".to_owned(), title.clone()));
                    links.push(("Moved".to_owned(), to));
                }
                // Dead buttons on the crash's own page would be a fix.
                4 if !is_last => links.iter_mut().for_each(|(_, to)| to.clone_from(title)),
                // It leads to the twin, and its neighbour to where it had led.
                5 if !is_last => {
                    let other = (row + 1) % rows;
                    (links[row].1, links[other].1) = (links[other].1.clone(), links[row].1.clone());
                }
                // It moves to the twin.
                _ => {
                    let link =
                        std::mem::replace(&mut links[row], ("Soon".to_owned(), title.clone()));
                    store.pages[self.way.len() + depth].links[row] = link;
                }
            }
        }
        store
    }

    /// A fix may come with other changes.
    fn fixed(&self, random: &mut Random) -> Store {
        let mut store = self.store.clone();
        for Page { title, links } in &mut store.pages {
            links.iter_mut().filter(|(_, to)| to == CRASH).for_each(|(_, to)| to.clone_from(title));
            links.extend(random.random_bool(0.3).then(|| ("About".to_owned(), title.clone())));
            if random.random_bool(0.3) {
                links.shuffle(random);
            }
        }
        store
    }
}

#[test]
fn a_crash_that_stays_is_never_gone_or_fixed_and_one_that_is_removed_nearly_always() {
    let (mut found, mut called_fixed) = (0, 0);
    for seed in 0..APPS {
        let random = &mut seeded(seed);
        let planted = Planted::new(random);
        let desk = planted.store.desk("");
        // Exploring can take twins for one page with other content, and then misses the crash.
        if desk.run("run campaign.toml --steps 200 --out main").status != 1 {
            continue;
        }
        found += 1;
        let replay = format!(
            "replay {} --sim next.json --campaign campaign.toml",
            crash_folder(&desk, "main")
        );
        let claims = |build: &Store| {
            desk.write("next.json", build.model());
            desk.run("run campaign.toml --sim next.json --steps 6 --triage 0 --baseline main --out branch");
            [desk.run(&replay).status == 0, rechecks(&desk.report("branch")) == ["fixed"]]
        };
        for _ in 0..3 {
            let broken = planted.broken(random);
            assert_eq!(
                claims(&broken),
                [false; 2],
                "seed {seed}: {:?} became {broken:?}",
                planted.store
            );
        }
        called_fixed += u64::from(claims(&planted.fixed(random)) == [true; 2]);
    }
    println!("{called_fixed} of {found} were called fixed");
    assert!(found * 4 >= APPS * 3 && called_fixed * 100 >= found * 95, "{called_fixed} of {found}");
}
