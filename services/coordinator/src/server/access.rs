//! Bearer tokens, and what each may do.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use tapswarm_protocol::{Name, Token};
use tonic::service::Interceptor;
use tonic::{Request, Status};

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
pub struct Tokens(HashMap<Token, Caller>);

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
}

impl TryFrom<TokensFile> for Tokens {
    type Error = String;

    fn try_from(file: TokensFile) -> Result<Self, String> {
        let mut callers = HashMap::new();
        for (number, Entry { token, role, team }) in (1..).zip(file.tokens) {
            let token = token.parse().map_err(|flaw| format!("token {number} {flaw}"))?;
            let flaw = if team.is_some() && role != Role::Submitter {
                "has a team, which only a submitter's can"
            } else if callers.insert(token, Caller { role: Some(role), team }).is_some() {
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
                format!("this takes a token with the role {:?}, not {role:?}", roles[0])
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
}

impl Gate {
    /// `header` is the request's `authorization`.
    pub(super) fn admit(&self, header: Option<&str>) -> Result<Caller, Status> {
        let caller = match (&self.tokens, header.and_then(Token::presented)) {
            (None, _) => Caller { role: None, team: None },
            (Some(tokens), Some(token)) => {
                let caller = tokens.0.get(&token).cloned();
                caller
                    .ok_or_else(|| Status::unauthenticated("this fleet does not know the token"))?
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
