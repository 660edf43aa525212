use rand::RngExt;
use tapswarm_core::{Action, Event, Layout, Point, Random, Screen, seeded};

use crate::corpus::{Corpus, Profile};
use crate::search::Individual;
use crate::{Alphabet, MotifFile, Settings, mine, shortest_transitions};

fn noise(random: &mut Random, letters: u16, length: usize) -> Vec<Event> {
    (0..length).map(|_| Event::Key(random.random_range(0..letters))).collect()
}

#[test]
fn information_matches_a_worked_example() {
    let instances: [&[u16]; 4] = [&[0, 1], &[0, 1], &[0, 2], &[0, 1]];
    let profile = Profile::of(&[0.5, 0.25, 0.25], 2, instances.into_iter());
    // 1 · log2(1 / 0.5), then 0.75 · log2(0.75 / 0.25) + 0.25 · log2(0.25 / 0.25).
    assert!((profile.information(0.0) - 2.188_722).abs() < 1e-6);
    // With two pseudocounts the shares are 10:1:1 and then 2:7:3, in twelfths.
    assert!((profile.information(2.0) - 0.798_880).abs() < 1e-5);
}

#[test]
fn planted_motifs_are_recovered_from_noise_in_19_of_20_seeds() {
    let is_recovered = |&seed: &u64| {
        let mut random = seeded(seed);
        let mut planted = [noise(&mut random, 16, 5), noise(&mut random, 16, 4)];
        let mut sequences: Vec<_> = (0..120).map(|_| noise(&mut random, 16, 16)).collect();
        // A third of the sequences hold each motif, and one instance in five has a wrong event.
        for (number, sequence) in sequences.iter_mut().enumerate() {
            let Some(motif) = planted.get(number % 3) else { continue };
            let start = random.random_range(0..=sequence.len() - motif.len());
            sequence[start..start + motif.len()].copy_from_slice(motif);
            if random.random_bool(0.2) {
                sequence[start + random.random_range(0..motif.len())] =
                    noise(&mut random, 16, 1)[0];
            }
        }
        let settings = Settings { motifs: 2, ..Settings::default() };
        let found = mine(&sequences, &settings, &mut random, &mut || ());
        let mut found: Vec<_> = found.iter().map(|it| it.events.events().to_vec()).collect();
        found.sort();
        planted.sort();
        found == planted
    };
    let recovered = (1..=20).filter(is_recovered).count();
    assert!(recovered >= 19, "{recovered}");
}

#[test]
fn on_small_inputs_the_search_finds_the_exhaustive_optimum() {
    let settings = Settings { motifs: 1, max_length: 4, min_support: 3, ..Settings::default() };
    for seed in 1..=20 {
        let mut random = seeded(seed);
        let sequences: Vec<_> = (0..5).map(|_| noise(&mut random, 4, 5)).collect();
        let (corpus, mut optimum) = (Corpus::new(&sequences), f64::NEG_INFINITY);
        for width in 2..=4 {
            // Each sequence has a digit: one of its starts, or none.
            let base = 7 - width;
            for code in 0..usize::pow(base, 5) {
                let place =
                    |digit| (code / base.pow(digit) % base).checked_sub(1).map(|it| it as u8);
                let mut all = Individual { width, places: (0..5).map(place).collect(), score: 0.0 };
                let profile = all.purify(&corpus);
                if profile.support >= settings.min_support {
                    optimum = optimum.max(corpus.score(&profile));
                }
            }
        }
        let found = mine(&sequences, &settings, &mut random, &mut || ());
        let best = found.first().map_or(f64::NEG_INFINITY, |it| it.score);
        assert!(
            best == optimum || (best - optimum).abs() < 0.006,
            "seed {seed}: {found:?}, not {optimum}"
        );
    }
}

#[test]
fn too_few_or_too_short_sequences_give_no_motif() {
    let sequences = [vec![], vec![Event::Key(1)], vec![Event::Key(1); 300]];
    for sequences in [&sequences[..], &[]] {
        assert_eq!(mine(sequences, &Settings::default(), &mut seeded(1), &mut || ()), []);
    }
}

#[test]
fn only_the_shortest_way_between_two_activities_is_kept_and_none_spans_a_crash() {
    let steps = ["aa", "aa", "ab", "ba", "aa", "ab", "bb", "b", "ac"];
    let steps = steps.map(|step| (&step[..1], step.get(1..2)));
    assert_eq!(shortest_transitions(steps), [4..6, 8..9, 3..4]);
}

#[test]
fn taps_are_told_apart_by_region_or_by_role() {
    let xml = r#"<hierarchy><node bounds="[0,0][900,1000]">
        <node content-desc="More options" clickable="true" bounds="[800,0][900,100]"/>
        <node class="EditText" text="Save" bounds="[0,100][900,200]"/>
        <node clickable="true" bounds="[0,200][900,300]"><node text="Sign in" bounds="[0,200][90,300]"/></node>
        <node class="ListView" clickable="true" bounds="[0,300][900,600]">
            <node text="How to save the planet" clickable="true" bounds="[0,300][900,400]"/>
            <node text="Plain" bounds="[0,400][900,500]"/>
            <node checkable="true" bounds="[0,500][900,600]"/></node>
        <node resource-id="a:id/shareButton" clickable="true" bounds="[0,600][900,700]"/>
        <node clickable="true" bounds="[0,900][300,1000]"/><node clickable="true" bounds="[300,900][600,1000]"/>
        <node clickable="true" bounds="[600,900][900,1000]"/></node></hierarchy>"#;
    let layout = Layout::of(&Screen::parse(xml).unwrap());
    let down_the_right = |alphabet: Alphabet| {
        let tap = |row: i32| Action::Tap { at: Point::new(850, 100 * row + 50) };
        let events = (0..10).filter_map(|row| alphabet.event(&layout, &tap(row)));
        events.map(|it| it.to_string().replace("tap:", "")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(down_the_right(Alphabet::Roles), "menu field submit row row toggle button tab");
    assert_eq!(down_the_right(Alphabet::Regions), "3,1 3,1 3,2 3,2 3,3 3,3 3,4 3,4 3,5 3,5");
}

#[test]
fn a_file_is_read_back_as_written_and_a_bad_one_names_its_flaw() {
    let file = MotifFile::built_in();
    assert_eq!(file.to_string().parse::<MotifFile>().unwrap(), file);
    for (text, flaw) in [
        ("format = 2\nnews = 1", "upgrade"),
        ("format = 1", "holds 0 motifs"),
        ("format = 1\n[[motif]]\nevents = []", "1 to 16 events"),
        ("format = 1\n[[motif]]\nevents = ['tap:4,1']", "\"tap:4,1\" is not an event"),
        ("format = 1\n[[motif]]\nevents = ['launch']", "line 3"),
    ] {
        let error = text.parse::<MotifFile>().unwrap_err().to_string();
        assert!(error.contains(flaw), "{error}");
    }
}
