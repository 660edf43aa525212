//! `tapswarm init`, `check` and `schema`: writing a campaign file.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use schemars::generate::SchemaSettings;
use serde_json::json;
use tapswarm_config::text_file::MAX_RULES_MIB;
use tapswarm_config::{CampaignArgs, CampaignOptions, ConfigError, text_file};
use tapswarm_core::{Component, Package};
use tapswarm_steering::{Rule, RuleScreen, Steering};

use crate::exit::{Exit, Failure, OrFailure};
use crate::progress::counted;
use crate::terminal;

pub const DEFAULT_FILE: &str = "tapswarm.toml";
const SCHEMA_FILE: &str = "tapswarm.schema.json";
const TEMPLATE: &str = include_str!("../../../config/starter.toml");

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tapswarm init --apk app/build/outputs/apk/debug/app-debug.apk")]
pub struct InitArgs {
    /// The campaign file to create
    #[arg(default_value = DEFAULT_FILE)]
    file: PathBuf,
    /// The APK to test, or an .aab, .apks or .xapk
    #[arg(long, value_name = "FILE", conflicts_with_all = ["package", "sim"])]
    apk: Option<PathBuf>,
    /// The package name of an app that is already installed on the phones
    #[arg(long, short, value_name = "NAME", conflicts_with = "sim")]
    package: Option<Package>,
    /// A simulated app's file, to try tapswarm without a phone
    #[arg(long, value_name = "APP.json")]
    sim: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(after_help = "Without a file, it checks tapswarm.toml.

Examples:
  tapswarm check
  adb exec-out uiautomator dump /dev/tty > screen.xml
  tapswarm check tapswarm.toml --screen screen.xml --activity com.example.app.Settings")]
pub struct CheckArgs {
    /// A UI dump, to see which rules match on it
    #[arg(long, value_name = "FILE")]
    screen: Option<PathBuf>,
    /// The full class name of that dump's activity
    #[arg(long, value_name = "CLASS", requires = "screen")]
    activity: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    campaign: CampaignArgs,
}

pub fn schema() -> String {
    let generator = SchemaSettings::draft07().into_generator();
    format!("{:#}", generator.into_root_schema_for::<CampaignOptions>().as_value())
}

/// Writes a campaign file and its schema. An existing campaign file is never replaced.
pub fn create(path: &Path, text: &str) -> Result<(), Failure> {
    let text = format!("#:schema ./{SCHEMA_FILE}\n{text}");
    if text.len() > MAX_RULES_MIB << 20 {
        let path = path.display();
        let why = format!("{path} would be over the limit of {MAX_RULES_MIB} MiB");
        return Err(Failure::bad_input(why));
    }
    let written = File::create_new(path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .and_then(|()| fs::write(path.with_file_name(SCHEMA_FILE), schema() + "\n"));
    written.with_context(|| format!("cannot create {}", path.display())).or_bad_input()?;
    terminal::print(format_args!(
        "wrote {0}; edit it, then run `tapswarm check {0}`",
        path.display()
    ))
}

pub fn init(args: InitArgs) -> Result<Exit, Failure> {
    let (apk, sim) = (Vec::from_iter(args.apk.clone()), args.sim.clone());
    CampaignOptions { apk, sim, ..CampaignOptions::default() }.read_app()?;
    // A campaign file's paths start at its own folder.
    let is_here = args.file.parent().is_none_or(|folder| folder.as_os_str().is_empty());
    let path = |path: PathBuf| {
        if is_here { path } else { std::path::absolute(&path).unwrap_or(path) }
            .display()
            .to_string()
    };
    let (key, value) = match (args.package, args.sim) {
        (Some(package), _) => ("package", package.to_string()),
        (_, Some(model)) => ("sim", path(model)),
        _ => ("apk", args.apk.map_or("app.apk".to_owned(), path)),
    };
    let text =
        TEMPLATE.replacen("apk = \"app.apk\"", &format!("{key} = {}", toml::Value::from(value)), 1);
    create(&args.file, &text).map(|()| Exit::Clean)
}

pub fn check(args: CheckArgs) -> Result<Exit, Failure> {
    let options = args.campaign.or_file(Path::new(DEFAULT_FILE)).load()?;
    let app = options.read_app()?;
    let package = app.package.ok_or(ConfigError::NoApp)?;
    let mut spec = options.spec(package.clone(), options.fleet.min_phones.unwrap_or(1))?;
    options.fleet.apply(&mut spec);
    spec.validate().or_bad_input()?;
    let steering = options.pack(&mut spec, &options.read_report_inputs()?)?.steering;
    let warnings = tapswarm_config::lint(&steering, &spec.keyring, &app.activities);
    warnings.iter().for_each(|warning| terminal::tell(format_args!("warning: {warning}")));
    let (rules, secrets, accounts) =
        (steering.rules().count(), spec.keyring.shared.0.len(), spec.keyring.accounts.len());
    let mut on_screen = None;
    if let Some(path) = &args.screen {
        let activity = args.activity.map(|class| Component { package: package.to_string(), class });
        on_screen = Some(text_file::with_screen(path, |screen| {
            let scene = RuleScreen::new(screen, activity.as_ref(), &steering);
            let found = try_on(&steering, &scene, &package);
            if scene.is_too_costly() {
                Err(Failure::bad_input(RuleScreen::TOO_COSTLY))
            } else {
                Ok(found)
            }
        })??);
    }
    let text = if args.json {
        format!(
            "{:#}",
            json!({
                "format": 1, "sound": true, "package": package, "rules": rules, "secrets": secrets,
                "accounts": accounts, "warnings": warnings, "screen": on_screen.map(|it| it.json()),
            })
        )
    } else {
        let verdict = format!(
            "the campaign is valid: {package}, {}, {}, {}",
            counted(rules as u64, "rule", "rules"),
            counted(secrets as u64, "secret", "secrets"),
            counted(accounts as u64, "account", "accounts"),
        );
        Vec::from_iter([verdict].into_iter().chain(on_screen.into_iter().flat_map(Trial::lines)))
            .join("\n")
    };
    terminal::print(text).map(|()| Exit::Clean)
}

/// What a campaign's rules make of one screen.
struct Trial {
    matches: Vec<String>,
    barred: Vec<[i32; 4]>,
    is_left: bool,
    breaches: Vec<String>,
}

fn try_on(steering: &Steering, scene: &RuleScreen<'_>, package: &Package) -> Trial {
    let found = steering.judge(scene, package, &[].into());
    let is_due =
        |&at: &usize| steering.script[at].when.as_ref().is_some_and(|trigger| trigger.holds(scene));
    let rules = (0..steering.script.len()).filter(is_due).map(Rule::Script).chain(found.matched);
    Trial {
        matches: rules.map(|rule| steering.describe(rule)).collect(),
        barred: found.restrictions.barred.iter().map(|&area| area.into()).collect(),
        is_left: found.exclusion.is_some(),
        breaches: found.violations.into_iter().map(|violation| violation.crash.stack).collect(),
    }
}

impl Trial {
    fn json(&self) -> serde_json::Value {
        json!({"matches": self.matches, "barred": self.barred, "is_left": self.is_left, "breaches": self.breaches})
    }

    fn lines(self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.matches.iter().map(|rule| format!("matches: {rule}")));
        lines.extend(self.barred.iter().map(|area| format!("will not touch: {area:?}")));
        lines.extend(self.is_left.then(|| "tapswarm would leave this screen at once".to_owned()));
        lines.extend(self.breaches);
        if lines.is_empty() { vec!["no rule matches on this screen".to_owned()] } else { lines }
    }
}
