use crate::{Action, Layout, Loading, Point, ReplayStep, Screen};

fn dump(nodes: &[&str]) -> String {
    let nodes = nodes.concat().replace("<node ", "<node package='a.b' ").replace('\'', "\"");
    format!(
        r#"<hierarchy><node package="a.b" bounds="[0,0][1000,2000]">{nodes}</node></hierarchy>"#
    )
}

fn button(label: &str, top: i32) -> String {
    let bounds = format!("bounds='[0,{top}][1000,{}]'", top + 100);
    format!(
        "<node class='View' clickable='true' {bounds}><node class='TextView' text='{label}' {bounds}/></node>"
    )
}

fn title(words: &str) -> String {
    format!("<node class='TextView' text='{words}' bounds='[100,50][600,150]'/>")
}

#[test]
fn the_title_is_the_same_wherever_it_stands_in_the_tree() {
    let (up, row) = (button("Navigate up", 0), button("First row", 300));
    let described = "<node content-desc='Orders&#10;3 open' bounds='[100,50][600,150]'/>";
    for nodes in
        [[&*title("Orders"), &up, &row], [&row, &up, &title("Orders")], [&up, &row, described]]
    {
        let xml = dump(&nodes);
        let screen = Screen::parse(&xml).unwrap();
        assert_eq!(screen.title().as_deref(), Some("Orders"), "{xml}");
        assert_eq!(Layout::of(&screen).title(), screen.title());
    }
}

#[test]
fn a_wheel_in_the_middle_is_loading_and_a_bar_is_not() {
    let loading = |bounds: &str| {
        let xml = dump(&[
            &button("Cancel", 0),
            &format!("<node class='a.ProgressBar' bounds='{bounds}'/>"),
        ]);
        Screen::parse(&xml).unwrap().loading()
    };
    assert_eq!(loading("[450,950][550,1050]"), Some(Loading::Spinner(3)));
    assert_eq!([loading("[0,950][1000,970]"), loading("[900,0][1000,100]")], [None; 2]);
    assert_eq!(Screen::parse(&dump(&[&title("Shop")])).unwrap().loading(), Some(Loading::Blank));
}

#[test]
fn a_step_without_an_id_finds_its_label_and_never_another_screens_button() {
    let recorded = dump(&[&title("Cart"), &button("Coupon", 300), &button("Pay", 500)]);
    let tap = Action::Tap { at: Point::new(500, 550) };
    let step = ReplayStep::of(&Screen::parse(&recorded).unwrap(), "a.b.Main", &tap, None);
    let moved = dump(&[&button("Pay", 900), &button("Coupon", 1100), &title("Cart")]);
    let found =
        step.locate(&Screen::parse(&moved).unwrap()).and_then(|(action, _)| action.landing());
    assert_eq!(found.map(|at| at.y / 100), Some(9));
    let login = dump(&[&title("Welcome"), &button("Help", 300), &button("Sign in", 500)]);
    assert_eq!(step.locate(&Screen::parse(&login).unwrap()), None);
}
