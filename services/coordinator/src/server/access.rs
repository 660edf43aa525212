//! Bearer tokens, and what each may do.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use serde::Deserialize;
use tapswarm_protocol::{Name, Token};
use tokio::time::Instant;
use tonic::service::Interceptor;
use tonic::{Request, Status};

use super::rate::Allowance;
use crate::metrics::METRICS;

/// Hosts share a token, and each makes about two calls a second.
const HOSTS_RATE: NonZeroU32 = NonZeroU32::new(10_000).unwrap();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    Submitter,
    Host,
    Operator,
}

#[derive(Clone, Debug)]
pub(super) struct Caller {
    /// Absent where the coordinator has no tokens, and everyone may do everything.
    role: Option<Role>,
    pub(super) team: Option<Name>,
}

#[derive(Deserialize)]
#[serde(try_from = "TokensFile")]
pub struct Tokens(HashMap<Token, Holder>);

struct Holder {
    caller: Caller,
    /// Its own limit, in calls a second.
    max_rate: Option<NonZeroU32>,
    allowance: Allowance,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TokensFile {
    tokens: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    token: String,
    role: Role,
    team: Option<Name>,
    max_rate: Option<NonZeroU32>,
}

impl TryFrom<TokensFile> for Tokens {
    type Error = String;

    fn try_from(file: TokensFile) -> Result<Self, String> {
        let mut callers = HashMap::new();
        for (number, Entry { token, role, team, max_rate }) in (1..).zip(file.tokens) {
            let token = token.parse().map_err(|flaw| format!("token {number} {flaw}"))?;
            let is_misplaced = team.is_some() && role != Role::Submitter;
            let max_rate = max_rate.or((role == Role::Host).then_some(HOSTS_RATE));
            let caller = Caller { role: Some(role), team };
            let holder = Holder { caller, max_rate, allowance: Allowance::default() };
            let flaw = if is_misplaced {
                "has a team, but only a submitter's token can have one"
            } else if callers.insert(token, holder).is_some() {
                "is the same as an earlier one"
            } else {
                continue;
            };
            return Err(format!("token {number} {flaw}"));
        }
        if callers.is_empty() { Err("it lists no token".to_owned()) } else { Ok(Self(callers)) }
    }
}

impl Caller {
    pub(super) fn of<T>(request: &Request<T>) -> Result<Self, Status> {
        request.extensions().get().cloned().ok_or_else(|| Status::unauthenticated("no caller"))
    }

    pub(super) fn require(&self, roles: &[Role]) -> Result<(), Status> {
        match self.role {
            Some(role) if !roles.contains(&role) => Err(Status::permission_denied(
                format!("this call needs a token with the role {:?}, not {role:?}", roles[0])
                    .to_lowercase(),
            )),
            _ => Ok(()),
        }
    }

    /// The one team that the caller's request is about, or nothing for all of them.
    pub(super) fn narrow(&self, asked: Option<Name>) -> Result<Option<Name>, Status> {
        match (&self.team, asked) {
            (Some(own), Some(asked)) if *own != asked => {
                Err(Status::permission_denied(format!("this token is for the team {own}")))
            }
            (own, asked) => Ok(own.clone().or(asked)),
        }
    }

    pub(super) fn sees(&self, team: &Name) -> bool {
        self.team.as_ref().is_none_or(|own| own == team)
    }
}

/// Stands before a whole service, and refuses a call before its body is read.
#[derive(Clone)]
pub(super) struct Gate {
    pub(super) tokens: Option<Arc<Tokens>>,
    pub(super) roles: &'static [Role],
    /// Calls a second, for a token that has no limit of its own.
    pub(super) max_rate: NonZeroU32,
}

impl Gate {
    /// `header` is the request's `authorization`.
    pub(super) fn admit(&self, header: Option<&str>) -> Result<Caller, Status> {
        let caller = match (&self.tokens, header.and_then(Token::presented)) {
            (None, _) => Caller { role: None, team: None },
            (Some(tokens), Some(token)) => {
                let unknown = || Status::unauthenticated("this fleet does not know the token");
                let holder = tokens.0.get(&token).ok_or_else(unknown)?;
                let rate = holder.max_rate.unwrap_or(self.max_rate);
                if !holder.allowance.spend(rate, Instant::now()) {
                    METRICS.refusals.add_to("rate", 1);
                    // Clients of every release wait and try again after this code.
                    return Err(Status::unavailable(format!(
                        "this token may make {rate} calls a second; slow down, or raise its max_rate"
                    )));
                }
                holder.caller.clone()
            }
            _ => {
                return Err(Status::unauthenticated(
                    "this fleet needs a token; set TAPSWARM_TOKEN",
                ));
            }
        };
        caller.require(self.roles)?;
        Ok(caller)
    }
}

impl Interceptor for Gate {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        // Browsers name an origin in every POST. Any site could otherwise have its visitors' browsers
        // call a coordinator that has no tokens.
        if request.metadata().contains_key("origin") {
            return Err(Status::permission_denied("web pages may not call the gRPC API"));
        }
        let caller = self
            .admit(request.metadata().get("authorization").and_then(|value| value.to_str().ok()))?;
        request.extensions_mut().insert(caller);
        Ok(request)
    }
}
