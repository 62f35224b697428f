//! Puts the page's own files and a run's data together in one document.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use doorstep_sim::replay::Recording;
use serde::Serialize;

/// The modules of the script, by the names under which they import each other.
const MODULES: [(&str, &str); 13] = [
    ("#account", include_str!("page/account.js")),
    ("#chart", include_str!("page/chart.js")),
    ("#dom", include_str!("page/dom.js")),
    ("#main", include_str!("page/main.js")),
    ("#meshes", include_str!("page/meshes.js")),
    ("#moment", include_str!("page/moment.js")),
    ("#objects", include_str!("page/objects.js")),
    ("#orbit", include_str!("page/orbit.js")),
    ("#plan", include_str!("page/plan.js")),
    ("#run", include_str!("page/run.js")),
    ("#section", include_str!("page/section.js")),
    ("#timeline", include_str!("page/timeline.js")),
    ("#view", include_str!("page/view.js")),
];
const LIBRARY: (&str, &str) = ("twgl.js", include_str!("page/vendor/twgl.min.js"));

/// Bytes as the page holds them: deflated, then in Base64.
pub fn pack(bytes: &[u8]) -> String {
    // A recording is mostly hashes, which no effort makes smaller.
    let level = if Recording::is_one(bytes) { 1 } else { 6 };
    STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, level))
}

/// The parts of a page that differ from one report to the next.
pub struct Document<'a> {
    pub title: String,
    /// What is shown where scripts do not run.
    pub summary: &'a str,
    /// The run's data, its recording and the zip file of its scripts, each [packed](pack) or empty.
    pub data: String,
    pub recording: String,
    pub download: String,
}

/// Tells a browser where each module is.
#[derive(Serialize)]
struct ImportMap {
    imports: BTreeMap<&'static str, String>,
}

impl Document<'_> {
    /// The HTML.
    pub fn text(&self) -> Result<String> {
        let address = |source: &str| format!("data:text/javascript;base64,{}", STANDARD.encode(source));
        let imports = MODULES.into_iter().chain([LIBRARY]).map(|(name, source)| (name, address(source))).collect();
        Ok(format!(
            include_str!("page/page.html"),
            title = html_escape::encode_text(&self.title),
            summary = html_escape::encode_text(self.summary),
            style = include_str!("page/page.css"),
            licence = include_str!("page/vendor/twgl.LICENSE"),
            imports = serde_json::to_string(&ImportMap { imports })?,
            data = self.data,
            recording = self.recording,
            download = self.download,
        ))
    }
}
