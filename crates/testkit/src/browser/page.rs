//! Uses a page as a person does: by mouse, by keyboard, and by reading.

use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::session::{Session, plain};
use crate::paths::installed;
use crate::process::{comes_true, wait_until};

/// All pointer events get one time, or a busy machine would make a long press of a click.
const PRELOAD: &str = "() => {
    Object.defineProperty(PointerEvent.prototype, 'timeStamp', {value: 0});
    addEventListener('securitypolicyviolation', it => console.error(`${it.violatedDirective} ${it.blockedURI}`));
}";
const SERIOUS_FAULTS: &str = "axe.run({iframes: false, preload: false, resultTypes: ['violations']}).then(({violations}) => violations
    .filter(it => ['serious', 'critical'].includes(it.impact))
    .map(it => `${it.id}: ${it.nodes[0].html.slice(0, 200)} ${it.nodes[0].failureSummary}`))";
/// Text in a `pre` may scroll sideways, and so may the report's bar of sections.
const OFF_SCREEN: &str =
    "[...document.querySelectorAll('body :not(pre *, .bar nav *, thead *, svg *)')]
    .filter(it => it.checkVisibility() && !it.children.length && !it.matches('.what *'))
    .filter(it => it.getBoundingClientRect().right > innerWidth + 1)
    .slice(0, 3).map(it => `off screen: ${it.outerHTML.slice(0, 200)}`)";
const WHAT_IS_SHOWN: &str =
    "[location.href, document.readyState, document.body?.innerText.slice(0, 1000)]";
const MAX_TABS: usize = 200;

/// WebDriver's codes for keys that type nothing.
pub struct Key;

impl Key {
    pub const TAB: char = '\u{e004}';
    pub const ENTER: char = '\u{e006}';
    pub const HOME: char = '\u{e011}';
    pub const UP: char = '\u{e013}';
    pub const RIGHT: char = '\u{e014}';
    const CONTROL: char = '\u{e009}';
}

pub struct Browser {
    session: Session,
    name: &'static str,
    tab: Value,
    /// The tab, or the frame in it that was entered.
    context: Value,
}

impl Browser {
    /// Chromium.
    pub fn start() -> Self {
        Self::of(Session::chromium(), "chromium")
    }

    pub fn firefox() -> Self {
        Self::of(Session::firefox(), "firefox")
    }

    /// Chromium, and then Firefox.
    pub fn each() -> impl Iterator<Item = Self> {
        [Self::start, Self::firefox].into_iter().map(|start| start())
    }

    fn of(mut session: Session, name: &'static str) -> Self {
        session.call("script.addPreloadScript", json!({"functionDeclaration": PRELOAD}));
        let tab = session.call("browsingContext.create", json!({"type": "tab"}))["context"].take();
        let mut browser = Self { session, name, context: tab.clone(), tab };
        browser.resize(1280, 800);
        browser
    }

    /// Uncaught exceptions, and breaches of the content policy.
    pub fn errors(&self) -> &[String] {
        &self.session.errors
    }

    /// Loads the page afresh, even if only the part after `#` differs.
    pub fn open(&mut self, url: &str) {
        self.leave_frame();
        for url in ["about:blank", url] {
            let params = json!({"context": self.tab, "url": url, "wait": "complete"});
            // A page may move on by itself before it has loaded.
            let _ = self.session.attempt("browsingContext.navigate", params);
        }
    }

    /// `place` is empty, or begins with `#`.
    pub fn open_file(&mut self, path: &Path, place: &str) {
        self.open(&format!("file://{}{place}", path.display()));
    }

    pub fn go_back(&mut self) {
        // A sandboxed frame may not move the page around it.
        let frame = std::mem::replace(&mut self.context, self.tab.clone());
        self.evaluate("history.back()");
        self.context = frame;
    }

    /// Goes on inside the page's one frame.
    pub fn enter_frame(&mut self) {
        wait_until("the frame loads", || {
            let mut tree = self.session.call("browsingContext.getTree", json!({"root": self.tab}));
            self.context = tree["contexts"][0]["children"][0]["context"].clone();
            tree["contexts"][0]["children"].take()[0]["url"]
                .as_str()
                .is_some_and(|url| url.starts_with("http"))
        });
    }

    pub fn leave_frame(&mut self) {
        self.context = self.tab.clone();
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let params = json!({"context": self.tab, "viewport": {"width": width, "height": height}});
        self.session.call("browsingContext.setViewport", params);
        self.await_paint();
    }

    /// Null if the script throws.
    pub fn evaluate(&mut self, script: &str) -> Value {
        self.try_evaluate(script).unwrap_or_default()
    }

    /// The error is the browser's, when it could not run the script at all.
    fn try_evaluate(&mut self, script: &str) -> Result<Value, Value> {
        let target = json!({"context": self.context});
        let params = json!({"expression": script, "target": target, "awaitPromise": true});
        Ok(plain(&self.session.attempt("script.evaluate", params)?["result"]))
    }

    /// Waits until the script gives `true`.
    #[track_caller]
    pub fn wait_for(&mut self, script: &str) {
        if !comes_true(|| self.evaluate(script) == true) {
            let shown = self.try_evaluate(WHAT_IS_SHOWN).unwrap_or_else(|error| error);
            let (name, errors) = (self.name, self.errors());
            panic!("in {name}, gave up waiting for {script}\npage: {shown}\nerrors: {errors:?}");
        }
    }

    /// Waits until the page shows these words.
    #[track_caller]
    pub fn read(&mut self, words: &str) {
        // Until its style sheet and script are there, a page shows the words of all its stages.
        self.wait_for(&format!(
            "document.readyState == 'complete' && document.body.innerText.includes({})",
            json!(words)
        ));
    }

    /// Of each element that matches and is shown.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.evaluate(&format!(
            "[...document.querySelectorAll({})].filter(it => it.checkVisibility()).map(it => it.innerText.trim())",
            json!(selector)
        ));
        serde_json::from_value(texts).expect("the selector is valid")
    }

    pub fn click(&mut self, selector: &str) {
        self.drag(selector, (0.5, 0.5), (0.5, 0.5));
    }

    pub fn hover(&mut self, selector: &str) {
        let to = self.move_to(selector, (0.5, 0.5));
        self.perform("pointer", vec![to]);
    }

    /// Wherever the mouse is.
    pub fn click_in_place(&mut self) {
        self.perform("pointer", vec![button("pointerDown"), button("pointerUp")]);
    }

    /// With the mouse, between fractions of an element's width and height.
    pub fn drag(&mut self, selector: &str, from: (f64, f64), to: (f64, f64)) {
        let (from, to) = (self.move_to(selector, from), self.move_to(selector, to));
        self.perform("pointer", vec![from, button("pointerDown"), to, button("pointerUp")]);
    }

    fn move_to(&mut self, selector: &str, (across, down): (f64, f64)) -> Value {
        let element = format!("document.querySelector({})", json!(selector));
        self.wait_for(&format!("{element}.checkVisibility()"));
        self.await_paint();
        let at = self.evaluate(&format!(
            "{{ {element}.scrollIntoView({{block: 'nearest'}}); const it = {element}.getClientRects()[0];
               [it.x + it.width * {across}, it.y + it.height * {down}].map(Math.floor) }}"
        ));
        self.await_paint();
        json!({"type": "pointerMove", "x": at[0], "y": at[1]})
    }

    /// A browser drops input to what it has not painted yet.
    fn await_paint(&mut self) {
        self.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))",
        );
    }

    pub fn type_text(&mut self, text: &str) {
        let strokes = text.chars().flat_map(|it| [key("keyDown", it), key("keyUp", it)]);
        self.perform("key", strokes.collect());
    }

    pub fn press(&mut self, key: char) {
        self.type_text(&key.to_string());
    }

    /// Presses Tab until such an element has the focus.
    #[track_caller]
    pub fn tab_to(&mut self, selector: &str) {
        let has_focus = format!("document.activeElement.matches({})", json!(selector));
        for _ in 0..MAX_TABS {
            if self.evaluate(&has_focus) == true {
                return;
            }
            self.press(Key::TAB);
        }
        panic!("in {}, Tab never reaches {selector}", self.name);
    }

    /// What is on the clipboard.
    pub fn paste(&mut self) -> String {
        self.evaluate(
            "window.pasted = null; addEventListener('paste', it => { pasted = it.clipboardData.getData('text') }, {once: true});
             document.body.appendChild(document.createElement('textarea')).focus()",
        );
        let (down, up) = (|it| key("keyDown", it), |it| key("keyUp", it));
        self.perform("key", vec![down(Key::CONTROL), down('v'), up('v'), up(Key::CONTROL)]);
        self.wait_for("pasted !== null");
        let pasted = self.evaluate("document.body.lastChild.remove(); pasted");
        pasted.as_str().expect("text").to_owned()
    }

    fn perform(&mut self, source: &str, actions: Vec<Value>) {
        let actions = json!([{"type": source, "id": source, "actions": actions}]);
        // The input may take the page away. If it was lost, what should follow does not.
        let _ = self
            .session
            .attempt("input.performActions", json!({"context": self.context, "actions": actions}));
    }

    /// At a desktop's width and a phone's, axe-core finds nothing serious and nothing is off screen.
    #[track_caller]
    pub fn audit(&mut self, name: &str) {
        let axe = installed("node/node_modules/axe-core/axe.min.js");
        self.evaluate(&fs::read_to_string(axe).expect("it is readable"));
        for (width, height) in [(390, 780), (1280, 800)] {
            self.resize(width, height);
            self.photograph(&format!("{name}-{width}"));
            let faults = [SERIOUS_FAULTS, OFF_SCREEN].map(|check| self.evaluate(check));
            assert_eq!(faults, [json!([]), json!([])], "{name} in {}, {width} px wide", self.name);
        }
        assert_eq!(self.errors(), [""; 0], "{name} in {}", self.name);
    }

    /// Keeps a picture for people to look at, if `TAPSWARM_SCREENSHOTS` names a folder.
    pub fn photograph(&mut self, name: &str) {
        let Some(folder) = env::var_os("TAPSWARM_SCREENSHOTS").map(PathBuf::from) else { return };
        let shot =
            self.session.call("browsingContext.captureScreenshot", json!({"context": self.tab}));
        let png = STANDARD.decode(shot["data"].as_str().expect("a picture")).expect("Base64");
        fs::write(folder.join(format!("{name}-{}.png", self.name)), png).expect("it is writable");
    }
}

fn button(kind: &str) -> Value {
    json!({"type": kind, "button": 0})
}

fn key(kind: &str, key: char) -> Value {
    json!({"type": kind, "value": key})
}
