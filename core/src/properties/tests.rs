use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::Standing::*;
use super::{lesson, link, log, mutate, sil};
use crate::passes::testing::settings;
use crate::permalink::Permalink;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn texts(folder: &str) -> Vec<String> {
    let paths = entries(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("..")
            .join(folder),
    );
    let read = |path| std::fs::read_to_string(path).unwrap();
    paths.iter().map(read).collect()
}

/// Each text as it is, and then changed in up to three places.
fn mutants(texts: Vec<String>, rounds: usize) -> impl Iterator<Item = String> {
    let mut random = Rng::with_seed(3);
    assert!(!texts.is_empty());
    (0..texts.len() * rounds).map(move |round| {
        let changes = random.usize(1..4) * usize::from(round >= texts.len());
        let text = texts[round % texts.len()].clone();
        (0..changes).fold(text, |text, _| mutate(&text, &mut random))
    })
}

#[test]
fn mutants_of_sil() {
    let outcomes: Vec<_> = mutants(texts("static/examples"), 30)
        .map(|text| sil(&text, Sound))
        .collect();
    for outcome in [Unreadable, Invalid, Sound] {
        let count = outcomes.iter().filter(|&&each| each == outcome).count();
        assert!(count > 30, "only {count} came to {outcome:?}");
    }
}

#[test]
fn mutants_of_logs() {
    mutants(texts("fuzz/seeds/log"), 300).for_each(|text| log(text.as_bytes()));
}

#[test]
fn mutants_of_links() {
    let fragment = |text| {
        let pipeline = settings("-copy-propagation").into();
        let link = Permalink {
            text,
            pipeline,
            ..Permalink::default()
        };
        link.to_fragment().unwrap()
    };
    let fragments = texts("static/examples").into_iter().map(fragment);
    let contents = texts("fuzz/seeds/link");
    (mutants(fragments.collect(), 3).chain(mutants(contents, 500)))
        .for_each(|text| link(text.as_bytes()));
}

#[test]
fn mutants_of_lessons() {
    mutants(texts("static/lessons"), 8).for_each(|text| lesson(&text));
}

#[test]
#[ignore = "set OSSA_CORPUS to a folder whose subfolders hold .sil files"]
fn passes_keep_real_modules_valid() {
    let corpus = PathBuf::from(std::env::var("OSSA_CORPUS").expect("OSSA_CORPUS is set"));
    let files = entries(&corpus).into_iter().flat_map(|each| entries(&each));
    let mut valid = 0;
    for path in files.filter(|path| path.extension().is_some_and(|ending| ending == "sil")) {
        println!("{}", path.display());
        valid += usize::from(sil(&std::fs::read_to_string(&path).unwrap(), Doubtful) >= Doubtful);
    }
    assert!(valid > 0);
}
