//! Lists what differs, and for each change the code that leads to it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use tapswarm_core::{BuildChanges, ChangeKind, CodeChange, Package};

use super::build::{Build, Method};
use super::instructions::Use;
use crate::apk::{Apk, ApkError, PhoneSpec, unpack};

const MAX_CHANGES: usize = 500;
const MAX_CALLERS: usize = 32;
const MAX_CALL_DEPTH: usize = 8;
const MAX_ACTIVITIES: usize = 4;

/// Each is an app's APKs or its bundle.
pub fn changes_between(old: &[PathBuf], new: &[PathBuf]) -> Result<BuildChanges, ApkError> {
    let [old, new] = [old, new].map(|files| unpack(files, &PhoneSpec::default()));
    let (old, new) = (Former::of(Build::read(&old?)?), new?);
    let (app, build) = (Apk::read(&new)?, Build::read(&new)?);

    let is_changed = |method: &&Method| is_written(method) && !old.digests.contains(&method.digest);
    let mut methods = Vec::from_iter(build.methods.iter().filter(is_changed));
    methods.sort_by_cached_key(|it| (distance(&app.package, &it.member.class), it.member.words()));
    let own = methods.partition_point(|it| distance(&app.package, &it.member.class) < LIBRARY);
    let layouts = build
        .layouts
        .iter()
        .filter(|(name, layout)| old.layouts.get(&***name) != Some(&layout.digests));
    let layouts = Vec::from_iter(layouts.map(|(name, _)| name));

    let graph = Callers::of(&build, &app);
    let of_method = |method: &&Method| {
        let kind = if old.keys.contains(&method.key) {
            ChangeKind::ChangedMethod
        } else {
            ChangeKind::NewMethod
        };
        graph.change(method.member.words(), kind, vec![method])
    };
    let of_layouts = layouts
        .iter()
        .map(|name| graph.change(name.to_string(), ChangeKind::Layout, graph.inflaters(name)));
    let all = methods[..own]
        .iter()
        .map(of_method)
        .chain(of_layouts)
        .chain(methods[own..].iter().map(of_method));
    let left_out = (methods.len() + layouts.len()).saturating_sub(MAX_CHANGES) as u64;
    Ok(BuildChanges { changes: all.take(MAX_CHANGES).collect(), left_out })
}

/// All that is kept of the older build.
struct Former {
    keys: HashSet<tapswarm_core::MethodKey>,
    digests: HashSet<u64>,
    layouts: HashMap<String, BTreeSet<u64>>,
}

impl Former {
    fn of(build: Build) -> Self {
        let (keys, digests) =
            build.methods.iter().map(|method| (method.key, method.digest)).unzip();
        let layouts = build.layouts.into_iter().map(|(name, it)| (name.to_string(), it.digests));
        Self { keys, digests, layouts: layouts.collect() }
    }
}

/// Whether a person wrote it. A lambda's body is theirs, though the compiler names it.
fn is_written(Method { member, is_synthetic, .. }: &Method) -> bool {
    let class = member.class.rsplit('/').next().unwrap_or_default();
    let is_generated = class.split('$').next() == Some("R") || class == "BuildConfig";
    let is_lambda = member.name.contains("lambda") && !member.name.starts_with("$r8$");
    !is_generated && (!is_synthetic || is_lambda)
}

const LIBRARY: u8 = 2;

/// 0 for a class in the app's package, and 1 for one of the same owner, such as `com.example`.
fn distance(package: &Package, class: &str) -> u8 {
    let shared =
        package.as_str().split('.').zip(class.split('/')).take_while(|(a, b)| a == b).count();
    match shared {
        _ if shared == package.as_str().split('.').count() => 0,
        2.. => 1,
        _ => LIBRARY,
    }
}

struct Callers<'b> {
    build: &'b Build,
    app: &'b Apk,
    users: HashMap<Use, Vec<&'b Method>>,
}

impl<'b> Callers<'b> {
    fn of(build: &'b Build, app: &'b Apk) -> Self {
        let mut users = HashMap::<_, Vec<_>>::new();
        for method in &build.methods {
            method.uses.iter().for_each(|&named| users.entry(named).or_default().push(method));
        }
        Self { build, app, users }
    }

    fn users(&self, named: Use) -> impl Iterator<Item = &'b Method> {
        self.users.get(&named).into_iter().flatten().copied()
    }

    /// The methods that name the layout, or else the nearest layout that includes it.
    fn inflaters(&self, layout: &str) -> Vec<&'b Method> {
        let mut names = vec![layout];
        for _ in 0..MAX_CALL_DEPTH {
            let users = names.iter().flat_map(|name| self.users(Use::resource(name)));
            let users = Vec::from_iter(users.filter(|method| is_written(method)).take(MAX_CALLERS));
            if !users.is_empty() {
                return users;
            }
            let outer = self
                .build
                .layouts
                .iter()
                .filter(|(_, it)| names.iter().any(|name| it.references.contains(*name)));
            names = outer.map(|(name, _)| &**name).take(MAX_CALLERS).collect();
        }
        Vec::new()
    }

    fn change(&self, name: String, kind: ChangeKind, methods: Vec<&'b Method>) -> CodeChange {
        let mut seen = HashSet::<_>::from_iter(methods.iter().map(|method| method.key));
        let (mut level, mut callers, mut activities) =
            (methods.clone(), Vec::new(), BTreeSet::new());
        for _ in 0..MAX_CALL_DEPTH {
            if activities.is_empty() {
                activities.extend(level.iter().filter_map(|method| self.activity_of(method)));
            }
            let earlier = level.iter().flat_map(|method| {
                // A listener runs near where it is made, and an activity near where it is started.
                let makers =
                    self.users(Use::class(&method.member.class)).filter(|_| method.is_virtual);
                self.users(Use::Method(method.key)).chain(makers)
            });
            level = earlier.filter(|method| seen.insert(method.key)).take(MAX_CALLERS).collect();
            callers
                .extend(level.iter().filter(|method| is_written(method)).map(|method| method.key));
        }
        callers.truncate(MAX_CALLERS);
        let activities = activities.into_iter().take(MAX_ACTIVITIES).collect();
        CodeChange {
            name,
            kind,
            methods: methods.iter().map(|method| method.key).collect(),
            callers,
            activities,
        }
    }

    /// The activity that the method is in, or whose inner class it is in.
    fn activity_of(&self, method: &Method) -> Option<String> {
        let class = method.member.class.replace('/', ".");
        let outer = class.rmatch_indices('$').map(|(at, _)| &class[..at]);
        let mut names = [class.as_str()].into_iter().chain(outer).map(str::to_owned);
        names.find(|name| self.app.activities.binary_search(name).is_ok())
    }
}
