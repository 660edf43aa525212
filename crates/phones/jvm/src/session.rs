//! One app on one phone, from `prepare` to `release`, through however many runners that takes.

use std::sync::Arc;

use tapswarm_core::Unsupported;
use tapswarm_phone::{PhoneError, Preparation};

use crate::folders::{self, Scratch};
use crate::launcher::{Launcher, SetupError};
use crate::process::{Ending, ExitCause};
use crate::runner::{Reply, Request, Runner, RunnerLoss};
use crate::runner_log::RunnerLog;
use crate::translation::Translation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Installing,
    Working,
    /// It still gives its coverage, and must then be replaced.
    Spent,
}

/// Every call may be cancelled: the next one takes up what was left open.
pub(crate) struct Session {
    launcher: Arc<Launcher>,
    pub translation: Arc<Translation>,
    grants_permissions: bool,
    runner: Option<(Runner, Stage)>,
    /// All that the phone stores, so that a new runner finds the app's data.
    home: Scratch,
    pub home_package: Option<String>,
    pub journal: RunnerLog,
    refusal: Option<String>,
}

impl Session {
    pub fn new(
        launcher: Arc<Launcher>,
        translation: Arc<Translation>,
        preparation: &Preparation,
    ) -> Result<Self, PhoneError> {
        Ok(Self {
            launcher,
            journal: RunnerLog::new(&translation.apk),
            translation,
            grants_permissions: preparation.grant_permissions,
            runner: None,
            home: Scratch::new().map_err(|cause| failed(SetupError::NoScratch(cause)))?,
            home_package: None,
            refusal: None,
        })
    }

    pub fn is_for(&self, translation: &Translation, preparation: &Preparation) -> bool {
        self.translation.folder == translation.folder
            && self.grants_permissions == preparation.grant_permissions
    }

    /// Starts a runner first if there is none that can answer.
    pub async fn ask(&mut self, request: &Request<'_>) -> Result<Reply, PhoneError> {
        self.catch_up().await?;
        if self.runner.is_none() {
            self.start()?;
            self.catch_up().await?;
        }
        self.exchange(request).await
    }

    /// For what is pointless without a running app, and so not worth a runner's start.
    pub async fn ask_if_running(&mut self, request: &Request<'_>) -> Result<(), PhoneError> {
        self.catch_up().await?;
        if self.runner.is_some() {
            self.exchange(request).await?;
        }
        Ok(())
    }

    /// Returns once no process is left.
    pub async fn stop_runner(&mut self) {
        if let Some((runner, _)) = &mut self.runner {
            runner.stop().await;
        }
        self.runner = None;
    }

    /// Leaves a runner that can take a request, or none.
    async fn catch_up(&mut self) -> Result<(), PhoneError> {
        if self.runner.as_ref().is_some_and(|(runner, _)| runner.owes_reply()) {
            self.receive().await?;
        }
        if let Some((_, Stage::Spent)) = self.runner {
            // If it cannot tell, only its last hits are lost.
            let _ = self.exchange(&Request::Coverage).await;
            self.stop_runner().await;
            self.journal.note_restart(
                "the phone's JVM was replaced, since the app left a thread running or too much \
                 memory in use"
                    .to_owned(),
            );
        }
        self.refusal.clone().map_or(Ok(()), |why| Err(PhoneError::refused(why)))
    }

    fn start(&mut self) -> Result<(), PhoneError> {
        let (launcher, translation) = (&self.launcher, &self.translation);
        // A fetch by another version of tapswarm may have replaced the programs meanwhile.
        launcher.runtime.check_stamps().map_err(failed)?;
        let runner = Runner::start(launcher, &translation.folder, &self.home.inside());
        let mut runner = runner.map_err(|error| failed(format!("cannot start a JVM: {error}")))?;
        let install = Request::Install {
            apks: &translation.apks,
            code: translation.code(),
            grant_permissions: self.grants_permissions,
            network: launcher.settings.allows_network,
        };
        runner.send(&install).map_err(failed)?;
        self.runner = Some((runner, Stage::Installing));
        Ok(())
    }

    async fn exchange(&mut self, request: &Request<'_>) -> Result<Reply, PhoneError> {
        self.running()?.0.send(request).map_err(failed)?;
        let mut reply = self.receive().await?;
        reply.failed.take().map_or(Ok(reply), |why| Err(PhoneError::failed(why)))
    }

    async fn receive(&mut self) -> Result<Reply, PhoneError> {
        let (runner, stage) = self.running()?;
        let was_installing = *stage == Stage::Installing;
        let mut reply = match runner.receive().await {
            Ok(reply) => reply,
            Err(loss) => return Err(self.lose_runner(&loss, was_installing)),
        };
        if reply.spent {
            *stage = Stage::Spent;
        } else if was_installing {
            *stage = Stage::Working;
        }
        self.journal.note(&mut reply);
        if let Some(why) = reply.refused.take() {
            return Err(PhoneError::refused(self.refusal.insert(why).clone()));
        }
        if was_installing {
            self.home_package = reply.home_package.take();
            if let Some(why) = reply.failed {
                self.runner = None;
                return Err(failed(format!("the app could not be installed: {why}")));
            }
        }
        Ok(reply)
    }

    fn running(&mut self) -> Result<&mut (Runner, Stage), PhoneError> {
        self.runner
            .as_mut()
            .ok_or_else(|| failed("the phone's JVM ended as soon as it had started"))
    }

    /// The app may be the cause, but a real phone would have gone on, so this is never its crash.
    fn lose_runner(&mut self, loss: &RunnerLoss, was_installing: bool) -> PhoneError {
        self.runner = None;
        let (error, last_words) = match loss {
            RunnerLoss::Ended(Ending { cause: ExitCause::Broke(breach), .. })
                if breach.is_on_disk() =>
            {
                if let Err(error) = folders::remove(&self.home.inside()) {
                    tracing::warn!("cannot clear a JVM phone's storage: {error}");
                }
                (format!("the app {breach}, so it was stopped and its data was cleared"), None)
            }
            RunnerLoss::Ended(Ending { cause: ExitCause::Broke(breach), .. }) => {
                (format!("the app {breach}, so it was stopped"), None)
            }
            RunnerLoss::Ended(ending) => {
                (format!("the phone's JVM {}", ending.cause), ending.last_words())
            }
            RunnerLoss::Garbled => {
                ("the phone's JVM gave an unreadable or oversized reply".to_owned(), None)
            }
        };
        let why = last_words.map_or_else(|| error.clone(), |words| format!("{error} ({words})"));
        self.journal.note_unsupported(Unsupported { error, location: None });
        match loss {
            // Any other loss may be this machine's fault, and another phone may fare better.
            RunnerLoss::Ended(Ending { cause: ExitCause::Broke(_), .. }) if was_installing => {
                PhoneError::refused(self.refusal.insert(why).clone())
            }
            _ => PhoneError::failed(why),
        }
    }
}

fn failed(why: impl ToString) -> PhoneError {
    PhoneError::failed(why.to_string())
}
