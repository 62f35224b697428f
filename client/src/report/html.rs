//! Puts the page's own files and a run's data together in one document.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

/// The modules of the script, by the names under which they import each other.
const MODULES: [(&str, &str); 10] = [
    ("#account", include_str!("page/account.js")),
    ("#chart", include_str!("page/chart.js")),
    ("#dom", include_str!("page/dom.js")),
    ("#main", include_str!("page/main.js")),
    ("#meshes", include_str!("page/meshes.js")),
    ("#orbit", include_str!("page/orbit.js")),
    ("#plan", include_str!("page/plan.js")),
    ("#run", include_str!("page/run.js")),
    ("#timeline", include_str!("page/timeline.js")),
    ("#view", include_str!("page/view.js")),
];
const LIBRARY: (&str, &str) = ("twgl.js", include_str!("page/vendor/twgl.min.js"));

/// Bytes as the page holds them: deflated, then in Base64.
pub fn pack(bytes: &[u8]) -> String {
    STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6))
}

/// The document. `data` and `recording` are [packed](pack), and `summary` is shown where scripts do not run.
pub fn page(title: &str, summary: &str, data: &str, recording: &str) -> String {
    let address = |source: &str| Value::from(format!("data:text/javascript;base64,{}", STANDARD.encode(source)));
    let imports: Map<_, _> =
        MODULES.into_iter().chain([LIBRARY]).map(|(name, source)| (name.into(), address(source))).collect();
    format!(
        include_str!("page/page.html"),
        title = html_escape::encode_text(title),
        summary = html_escape::encode_text(summary),
        style = include_str!("page/page.css"),
        licence = include_str!("page/vendor/twgl.LICENSE"),
        imports = json!({ "imports": imports }),
        data = data,
        recording = recording,
    )
}
