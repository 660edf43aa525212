//! A made-up app behind a login, whose pages a test can change.

use serde_json::{Value, json};

use crate::models::{CLICKABLE, app, edge, node, row, screen};
use crate::support::Desk;
use crate::toolkits::button;

pub const CAMPAIGN: &str = r#"
sim = "app.json"
seed = 1
screenshots = 0
without = ["model"]
accounts = { file = "accounts.csv" }
[[steering.script]]
name = "log in"
when = { text = "Welcome" }
steps = [
  { type = "${password}", into = { text = "Password" } },
  { tap = { text = "Sign in" } },
]
[[steering.invariant]]
name = "no error page"
never = { text_contains = "went wrong" }
"#;

#[derive(Clone, Copy, Debug)]
pub enum Toolkit {
    /// Each button has an id of its own.
    Views,
    /// All rows have one id, and lie in a list.
    Rows,
    Compose,
    LazyColumn,
}

#[derive(Clone, Debug)]
pub struct Page {
    pub title: String,
    /// Each button's label, and where it leads.
    pub links: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Store {
    pub toolkit: Toolkit,
    /// The login leads to the first.
    pub pages: Vec<Page>,
    pub password: String,
}

pub fn page(title: &str, links: &[(&str, &str)]) -> Page {
    Page {
        title: title.to_owned(),
        links: links.iter().map(|&(label, to)| (label.to_owned(), to.to_owned())).collect(),
    }
}

impl Store {
    /// It has one crash and one error page.
    pub fn healthy() -> Self {
        let pages = vec![
            page("Home", &[("Profile", "Profile"), ("Cart", "Cart"), ("Help", "Help")]),
            page("Profile", &[("Orders", "Orders"), ("Settings", "Settings")]),
            page(
                "Settings",
                &[("Units", "Settings"), ("Dark mode", "@crash:dark"), ("Sounds", "Settings")],
            ),
            page("Orders", &[("Track", "Something went wrong")]),
            page("Cart", &[("Coupon", "Cart")]),
            page("Help", &[("Contact", "Help")]),
            page("Something went wrong", &[("Retry", "Home")]),
        ];
        Self { toolkit: Toolkit::Compose, pages, password: "hunter22".to_owned() }
    }

    /// With this page in place of the one of its title.
    pub fn with(mut self, new: Page) -> Self {
        let old = self.pages.iter_mut().find(|old| old.title == new.title);
        *old.expect("the page exists") = new;
        self
    }

    pub fn model(&self) -> String {
        let field = node(
            "EditText",
            r#"hint="Password" content-desc="Password" password="true" clickable="true""#,
            row(0),
            "",
        );
        let (mut fill, mut enter) =
            (edge("text", row(0), "Welcome"), edge("tap", row(1), &self.pages[0].title));
        (fill["text"], fill["sets"], enter["needs"]) =
            (json!(self.password), json!(["known"]), json!(["known"]));
        let login = screen(
            "Welcome",
            "Main",
            &[title("Welcome") + &field + &button("Sign in", row(1))],
            vec![fill, enter],
        );
        app(&[vec![login], self.pages.iter().map(|page| self.screen(page)).collect()].concat())
            .to_string()
    }

    fn screen(&self, page: &Page) -> Value {
        let widget = |(number, (label, _)): (i32, &(String, String))| {
            let with_id = |id: &str| {
                node(
                    "Button",
                    &format!(r#"resource-id="{id}" text="{label}" {CLICKABLE}"#),
                    row(number),
                    "",
                )
            };
            match self.toolkit {
                Toolkit::Views => with_id(&label.replace(' ', "_")),
                Toolkit::Rows => with_id("row"),
                Toolkit::Compose | Toolkit::LazyColumn => button(label, row(number)),
            }
        };
        let mut body: String = (0..).zip(&page.links).map(widget).collect();
        if matches!(self.toolkit, Toolkit::Rows | Toolkit::LazyColumn) {
            body = node("RecyclerView", r#"scrollable="true""#, [0, 190, 1080, 1900], &body);
        }
        let edges = (0..).zip(&page.links).map(|(number, (_, to))| edge("tap", row(number), to));
        screen(&page.title, "Main", &[title(&page.title) + &body], edges.collect())
    }

    /// It holds `app.json`, and `campaign.toml` with `more` at its end.
    pub fn desk(&self, more: &str) -> Desk {
        let desk = Desk::new();
        desk.write("app.json", self.model());
        let account = |number| format!("user{number},\"{}\"\n", self.password.replace('"', "\"\""));
        desk.write(
            "accounts.csv",
            format!("user,password\n{}", String::from_iter((1..=4).map(account))),
        );
        desk.write("campaign.toml", format!("{CAMPAIGN}{more}"));
        desk
    }
}

fn title(words: &str) -> String {
    node("TextView", &format!(r#"text="{words}""#), [40, 60, 700, 160], "")
}

/// The folder of the one Java crash in `out`.
pub fn crash_folder(desk: &Desk, out: &str) -> String {
    let report = desk.report(out);
    let crash =
        report["crashes"].as_array().into_iter().flatten().find(|crash| crash["kind"] == "java");
    format!("{out}/{}", crash.and_then(|crash| crash["folder"].as_str()).expect("a crash"))
}

/// What came of the replays of the baseline's crashes that did not come again.
pub fn rechecks(report: &Value) -> Vec<&str> {
    let unseen = report["baseline"]["not_seen"].as_array().expect("a baseline");
    unseen.iter().filter_map(|crash| crash["replay"].as_str()).collect()
}

pub fn new_crashes(report: &Value) -> Vec<&Value> {
    report["crashes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|crash| crash["status"] == "new")
        .collect()
}
