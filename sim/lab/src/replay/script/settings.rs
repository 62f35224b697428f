//! The words of a `body` line, for those who take them from elsewhere than a script.

use std::fmt;
use std::str::FromStr;

use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::BodySpec;

use super::body::BodySetting;
use crate::replay::words::Words;

/// Settings as they are written after `body`, such as `scale 0.5 head none`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BodySettings(Vec<BodySetting>);

impl BodySettings {
    /// Those that make `spec` of the default body.
    pub fn of(spec: BodySpec) -> Self {
        Self(BodySetting::all_for(spec))
    }

    /// The body that they describe.
    ///
    /// # Errors
    /// Says why, if `world` lacks its Setup or it is outside the limits.
    pub fn spec(&self, world: &dyn WorldSource) -> Result<BodySpec, String> {
        let mut spec = BodySpec::default();
        for setting in &self.0 {
            if let BodySetting::Setup(id) = *setting {
                spec.mover = world.mover(id).map_err(|error| error.to_string())?;
            }
        }
        self.0.iter().for_each(|setting| setting.apply(&mut spec));
        spec.validate().map_err(|error| error.to_string())?;
        Ok(spec)
    }
}

impl FromStr for BodySettings {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut words, mut settings) = (Words(text), Vec::new());
        words.accept("body");
        while words.peek().is_some() {
            settings.push(BodySetting::parse(&mut words)?);
        }
        Ok(Self(settings))
    }
}

impl fmt::Display for BodySettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings: Vec<_> = self.0.iter().map(BodySetting::to_string).collect();
        f.write_str(&settings.join(" "))
    }
}

/// `spec`, with every setting in which `other` differs from the default body.
pub(crate) fn with_settings_of(mut spec: BodySpec, other: BodySpec) -> BodySpec {
    BodySetting::all_for(other).into_iter().for_each(|setting| setting.apply(&mut spec));
    spec
}
