//! The bundles that one process serves.

use std::path::PathBuf;

use crate::{AdviceError, Bundle, BundleError, Predictor, Runtime, RuntimeError};

#[derive(Debug, thiserror::Error)]
pub enum ModelsError {
    #[error("cannot use {name}: {cause}")]
    Bundle { name: String, cause: BundleError },
    #[error("cannot run {name}: {cause}; train it again with this tapswarm")]
    Graph { name: String, cause: RuntimeError },
    #[error("two model files have the version {0}; give only one of them")]
    Repeated(String),
}

/// Never empty.
pub struct Models(Vec<Predictor>);

impl Models {
    /// The bundles at `paths`, and then the starter. The first answers to `default`.
    pub fn load(
        paths: &[PathBuf],
        mut start: impl FnMut(&Bundle) -> Result<Box<dyn Runtime>, RuntimeError>,
    ) -> Result<Self, ModelsError> {
        let mut predictors: Vec<Predictor> = Vec::new();
        for path in paths.iter().map(Some).chain([None]) {
            let name =
                path.map_or("the starter model".to_owned(), |path| path.display().to_string());
            let bundle = match path.map_or_else(Bundle::starter, |path| Bundle::load(path)) {
                Ok(bundle) => bundle,
                Err(cause) => return Err(ModelsError::Bundle { name, cause }),
            };
            match (predictors.iter().any(|known| known.version() == bundle.manifest.version), path)
            {
                (true, Some(_)) => return Err(ModelsError::Repeated(bundle.manifest.version)),
                (true, None) => continue,
                (false, _) => {}
            }
            let predictor =
                start(&bundle).and_then(|runtime| Predictor::new(runtime, bundle.manifest));
            predictors.push(predictor.map_err(|cause| ModelsError::Graph { name, cause })?);
        }
        Ok(Self(predictors))
    }

    pub fn all(&self) -> &[Predictor] {
        &self.0
    }

    pub fn select(&mut self, version: Option<&str>) -> Result<&mut Predictor, AdviceError> {
        let found =
            self.0.iter().position(|model| version.is_none_or(|wanted| model.version() == wanted));
        let Some(index) = found else {
            let known: Vec<_> = self.0.iter().map(Predictor::version).collect();
            return Err(AdviceError::UnknownModel(
                format!(
                    "no model has the version {}; choose among {}, or load its model file with \
                     --bundle",
                    version.unwrap_or_default(),
                    known.join(", ")
                )
                .into(),
            ));
        };
        Ok(&mut self.0[index])
    }
}
