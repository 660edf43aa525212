//! Lists what differs, and for each change the code that leads to it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use tapswarm_core::{BuildChanges, ChangeKind, CodeChange, MethodKey, Package};

use super::build::{Build, Layout, Method};
use super::dex::unnumbered;
use super::instructions::Use;
use crate::apk::{Apk, ApkError, PhoneSpec, unpack};

const MAX_CHANGES: usize = 500;
const MAX_CALLERS: usize = 32;
const MAX_CALL_DEPTH: usize = 8;
const MAX_ACTIVITIES: usize = 4;

/// Each is an app's APKs or its bundle.
pub fn changes_between(old: &[PathBuf], new: &[PathBuf]) -> Result<BuildChanges, ApkError> {
    let [old, new] = [old, new].map(|files| unpack(files, &PhoneSpec::default()));
    let (old, new) = (Build::read(&old?)?, new?);
    let (app, build) = (Apk::read(&new)?, Build::read(&new)?);

    let mut methods = changed_methods(&old, &build);
    methods.sort_by_cached_key(|(it, _)| {
        (distance(&app.package, &it.member.class), it.member.words())
    });
    let own = methods.partition_point(|(it, _)| distance(&app.package, &it.member.class) < LIBRARY);
    let is_changed = |(name, layout): &(&Rc<str>, &Layout)| {
        old.layouts.get(*name).is_none_or(|former| former.digests != layout.digests)
    };
    let layouts = Vec::from_iter(build.layouts.iter().filter(is_changed).map(|(name, _)| name));

    let graph = Callers::of(&build, &app);
    let of_method = |&(method, kind): &(&Method, ChangeKind)| {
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

fn changed_methods<'b>(old: &'b Build, new: &'b Build) -> Vec<(&'b Method, ChangeKind)> {
    let [before, after] = [old, new].map(|build| {
        HashMap::<_, _>::from_iter(build.methods.iter().map(|it| (it.key, it.digest)))
    });
    let differing = |build: &'b Build, other: &HashMap<MethodKey, u64>| {
        Vec::from_iter(
            build
                .methods
                .iter()
                .filter(|it| is_written(it) && other.get(&it.key) != Some(&it.digest)),
        )
    };
    // A lambda that has only been given another number pairs off with its former self.
    let (mut gone, mut changes) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    differing(old, &after).into_iter().for_each(|it| gone.entry(it.digest).or_default().push(it));
    for method in differing(new, &before) {
        if gone.get_mut(&method.digest).and_then(Vec::pop).is_none() {
            let is_new = !before.contains_key(&method.key);
            changes.push((
                method,
                if is_new { ChangeKind::NewMethod } else { ChangeKind::ChangedMethod },
            ));
        }
    }
    // Any other removal shows in a caller. An override has none that names it.
    let classes = HashSet::<_>::from_iter(new.methods.iter().map(|it| &it.member.class));
    let removed = gone.into_values().flatten().filter(|it| {
        let is_numbered = unnumbered(&it.member.class) != it.member.class;
        it.is_virtual
            && !is_numbered
            && !after.contains_key(&it.key)
            && classes.contains(&it.member.class)
    });
    changes.extend(removed.map(|method| (method, ChangeKind::RemovedMethod)));
    changes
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

#[cfg(test)]
mod tests {
    use tapswarm_testkit::sample;

    #[test]
    fn each_edit_is_a_change_and_no_new_number_is() {
        let found =
            super::changes_between(&[sample("edits.apk")], &[sample("edits-made.apk")]).unwrap();
        let line = |it: &tapswarm_core::CodeChange| {
            format!("{} {}", it.kind, it.name.replace("org.example.edits.", ""))
        };
        let expected = [
            "changed method Edited$2.run()",
            "changed method Edited.addLambda()",
            "changed method Edited.callSibling()",
            "changed method Edited.catchLess(String)",
            "changed method Edited.catchOther(String)",
            "changed method Edited.lambda$addLambda$0()",
            "removed method Edited.toString()",
            "layout layout/edited",
        ];
        assert_eq!(Vec::from_iter(found.changes.iter().map(line)), expected);
        assert!(found.changes.iter().all(|it| it.activities == ["org.example.edits.Edited"]));
    }
}
