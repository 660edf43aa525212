//! What differs between two builds of an app.

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::MethodKey;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BuildChanges {
    /// The app's own code comes before its libraries'.
    pub changes: Vec<CodeChange>,
    /// How many more there are.
    pub left_out: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeChange {
    /// Such as `com.example.Cart.pay(int)` or `layout/cart`.
    pub name: String,
    pub kind: ChangeKind,
    /// The method itself, or those that use the layout.
    pub methods: Vec<MethodKey>,
    /// The methods that lead to those, nearest first.
    pub callers: Vec<MethodKey>,
    /// The activities that the nearest of all these belong to.
    pub activities: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    #[strum(to_string = "changed method")]
    ChangedMethod,
    #[strum(to_string = "new method")]
    NewMethod,
    /// An override, whose class now does what it inherits.
    #[strum(to_string = "removed method")]
    RemovedMethod,
    /// Menus, navigation graphs and preference screens count too.
    #[strum(to_string = "layout")]
    Layout,
}
