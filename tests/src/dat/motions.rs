//! Animations and MotionTables.

use super::{Bytes, Frame, at};

/// An Animation of one part, with a hook in each pose. Without `has_root`, the frames only say how many there are.
pub fn animation(id: u32, root_frames: &[Frame], has_root: bool) -> Vec<u8> {
    let mut bytes = Bytes::starting(&[id, has_root.into(), 1, root_frames.len() as u32]);
    bytes.floats(if has_root { root_frames.as_flattened() } else { &[] });
    root_frames.iter().fold(&mut bytes, |bytes, _| bytes.floats(&at(9.0, 9.0, 9.0)).count(1).words(&[4, 0])).done()
}

/// A motion of a MotionTable.
#[derive(Clone, Default)]
pub struct Motion {
    /// The Animation's id, the low and the high frame, and the rate of each.
    pub clips: Vec<(u32, i32, i32, f32)>,
    /// 0x1 admits no modifiers, and 0x2 starts only from rest.
    pub rules: u8,
    /// Added to the motion of the clips.
    pub velocity: Option<[f32; 3]>,
    /// An axis times radians a second.
    pub spin: Option<[f32; 3]>,
}

/// A MotionTable. Each list has the key of each entry.
#[derive(Clone, Default)]
pub struct Motions {
    /// What repeats.
    pub cycles: Vec<(u32, Motion)>,
    /// What is laid over a cycle.
    pub modifiers: Vec<(u32, Motion)>,
    /// What leads from the key's command to each whole command listed.
    pub links: Vec<(u32, Vec<(u32, Motion)>)>,
}

impl Motions {
    /// The record.
    pub fn record(&self, id: u32) -> Vec<u8> {
        let mut bytes = Bytes::starting(&[id, 0x8000_003D, 1, 0x8000_003D, 0x4100_0003]);
        bytes.motions(&self.cycles).motions(&self.modifiers).count(self.links.len());
        self.links.iter().fold(&mut bytes, |bytes, (key, links)| bytes.words(&[*key]).motions(links)).done()
    }
}

impl Bytes {
    fn motions(&mut self, motions: &[(u32, Motion)]) -> &mut Self {
        self.count(motions.len());
        for (key, Motion { clips, rules, velocity, spin }) in motions {
            let flags = u8::from(velocity.is_some()) | u8::from(spin.is_some()) << 1;
            self.words(&[*key]).raw(&[clips.len() as u8, *rules, flags]).align();
            for &(animation, low, high, rate) in clips {
                self.words(&[animation, low as u32, high as u32]).floats(&[rate]);
            }
            self.floats(velocity.as_slice().as_flattened()).floats(spin.as_slice().as_flattened());
        }
        self
    }
}
