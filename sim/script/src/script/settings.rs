//! The words of a `body` line, for those who take them from elsewhere than a script.

use std::fmt;
use std::str::FromStr;

use doorstep_physics::motion::HUMAN_TABLE;
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::{BodySpec, Gait};

use super::body::BodySetting;
use crate::words::Words;

/// Settings as they are written after `body`, such as `scale 0.5 head none`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BodySettings(pub(super) Vec<BodySetting>);

impl BodySettings {
    /// The settings that make `spec` of the default body.
    pub fn of(spec: BodySpec) -> Self {
        Self(BodySetting::all_for(spec))
    }

    /// The body that the settings describe.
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
        Ok(BodySpec { gait: self.gait(world)?, ..spec })
    }

    /// The gait that the settings ask for. An animated body moves by the MotionTable that is named, or else by that of
    /// its Setup.
    ///
    /// # Errors
    /// Says why, if `world` lacks that table or a steady body names one.
    pub(super) fn gait(&self, world: &dyn WorldSource) -> Result<Gait, String> {
        let (mut animated, mut setup, mut named) = (false, None, None);
        for &setting in &self.0 {
            match setting {
                BodySetting::Animated(is_animated) => animated = is_animated,
                BodySetting::Setup(id) => setup = Some(id),
                BodySetting::MotionTable(id) => named = Some(id),
                _ => {}
            }
        }
        let table = match (animated, named, setup) {
            (false, None, _) => return Ok(Gait::Steady),
            (false, Some(_), _) => return Err("`motion-table` needs `gait animated`".into()),
            (true, Some(id), _) => id,
            (true, None, Some(id)) => world.motion_table_of(id).map_err(|error| error.to_string())?,
            (true, None, None) => HUMAN_TABLE,
        };
        world.motion_table(table).map(|_| Gait::Animated(table)).map_err(|error| error.to_string())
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
pub fn with_settings_of(mut spec: BodySpec, other: BodySpec) -> BodySpec {
    BodySetting::all_for(other).into_iter().for_each(|setting| setting.apply(&mut spec));
    BodySpec { gait: other.gait, ..spec }
}
