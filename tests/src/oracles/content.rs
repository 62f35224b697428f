//! Server content, on a sound sample that has been edited, and on any bytes at all.

use std::sync::{Arc, LazyLock};

use arbitrary::{Result, Unstructured};
use doorstep_formats::content::{Content, ContentReader, ContentWorld};
use doorstep_sim::{WorldFile, WorldSource};
use doorstep_tools::lint::Linter;

use super::parsers::edited;

const WEENIES: &str = include_str!("../../../docs/content/weenies.sql");
const INSTANCES: &str = include_str!("../../../docs/content/0200.sql");
/// The forms that `WEENIES` and `INSTANCES` lack.
const OTHER_FORMS: &str = include_str!("../../data/samples/forms.sql");

static CRYPT: LazyLock<Arc<WorldFile>> = LazyLock::new(|| {
    Arc::new(WorldFile::parse("crypt", include_str!("../../../docs/content/crypt.toml")).expect("the sample is sound"))
});

fn read(files: &[&[u8]]) -> Content {
    let mut reader = ContentReader::default();
    files.iter().for_each(|bytes| reader.run("sample", bytes));
    reader.finish()
}

/// A file that is refused changes nothing, every finding is on a line that exists, and what is read can be spawned.
pub fn content(u: &mut Unstructured) -> Result<()> {
    let mut files = [WEENIES, INSTANCES, OTHER_FORMS].map(|text| text.as_bytes().to_vec());
    let changed = u.choose_index(files.len())?;
    files[changed] = match u.ratio(1, 8)? {
        true => u.arbitrary()?,
        false => edited(u, [WEENIES, INSTANCES, OTHER_FORMS][changed])?.into_bytes(),
    };
    let files = files.each_ref().map(Vec::as_slice);
    let (before, after) = (read(&files[..changed]), read(&files[..=changed]));
    if after.problems().iter().any(|problem| problem.is_refused) {
        let rows = |content: &Content| {
            let (weenies, instances) = (Vec::from_iter(content.weenies()), Vec::from_iter(content.instances()));
            format!("{weenies:?} {instances:?} {}", content.link_count())
        };
        assert_eq!(rows(&before), rows(&after));
    }

    let content = Arc::new(read(&files));
    let linter = Linter::new(content.clone(), None);
    for finding in linter.finish(linter.landblocks().into_iter().flat_map(|id| linter.check(id)).collect()) {
        let breaks = files[finding.source.file as usize].iter().filter(|byte| b"\r\n".contains(byte)).count();
        assert!((1..=breaks + 1).contains(&(finding.source.line as usize)), "{finding:?}");
    }
    let world = ContentWorld::new(CRYPT.clone(), content.clone());
    for landblock in content.landblocks().into_iter().filter_map(|id| world.landblock(id)) {
        for object in landblock.objects() {
            assert_eq!(world.homes().of(object.id), landblock.id());
            assert_eq!(object.validate_settings(), Ok(()));
        }
    }
    Ok(())
}
