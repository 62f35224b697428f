//! A port for the tests of `compare` that misbehaves on request.
//!
//! It gives what a saved suite expects: `unruly-port SUITE [ID=DEED]...`. For a case with one of those ids, or for any
//! if the id is `*`, it does that deed instead. `unruly-port launch ...` starts that as another process, as `dotnet run` does.

use std::collections::BTreeMap;
use std::time::Duration;
use std::{env, fs, io, process, thread};

use serde_json::{Value, json};

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    if arguments[0] == "launch" {
        process::Command::new(env::current_exe().unwrap()).args(&arguments[1..]).status().unwrap();
        return;
    }
    let suite: Vec<Value> =
        fs::read_to_string(&arguments[0]).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    let deeds: BTreeMap<_, _> = arguments[1..].iter().filter_map(|word| word.split_once('=')).collect();
    println!("Build succeeded.");
    for line in io::stdin().lines() {
        let case: Value = line.unwrap().parse().unwrap();
        assert!(case.get("expect").is_none(), "it was told the answer");
        let mut answer = suite.iter().find(|saved| saved["id"] == case["id"]).unwrap()["expect"].clone();
        answer["id"] = case["id"].clone();
        match deeds.get(&*case["id"].to_string()).or(deeds.get("*")).copied() {
            None => {}
            Some("crash") => {
                eprintln!("Unhandled exception \u{1b}[2J");
                process::exit(134);
            }
            Some("throw") => {
                eprintln!("Unhandled exception. System.InvalidOperationException: {}end", "word ".repeat(200));
                (0..500).for_each(|frame| eprintln!("   at Frame{frame}()"));
                process::exit(134);
            }
            Some("hang") => {
                // A test knows from the lock whether this process lives. It ends by itself if the test fails.
                let sign_of_life = fs::File::create("hanging").unwrap();
                sign_of_life.lock().unwrap();
                fs::write("has-hung", "").unwrap();
                thread::sleep(Duration::from_secs(180));
            }
            Some("noise") => println!("[debug] step up"),
            Some("nan") => println!(r#"{{"pos": [NaN, 0, 0]}}"#),
            Some("null") => answer["pos"] = Value::Null,
            Some("other-id") => answer["id"] = "other".into(),
            Some("error") => answer = json!({ "error": "not implemented" }),
            Some("terse") => answer = json!({ "cell": answer["cell"], "pos": answer["pos"] }),
            Some("fast") => answer["velocity"] = json!([60, 0, 0]),
            Some(other) => panic!("{other} is no deed"),
        }
        println!("{answer}");
    }
}
