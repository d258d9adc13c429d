//! Every pass, and random sequences of passes, over a collection of real modules.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::testing;
use crate::ir::Module;
use crate::settings::{OptMode, Settings};
use crate::syntax::{parse, print_module};
use crate::verify::verify_function;

const SEQUENCES_EACH: usize = 3;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.expect("an entry").path())
        .collect();
    paths.sort();
    paths
}

fn read_if_valid(text: &str) -> Option<Module> {
    let module = Some(parse(text))
        .filter(|parsed| parsed.is_readable())?
        .module;
    let is_valid = module.definitions().all(|id| {
        !verify_function(&module, id)
            .iter()
            .any(|found| found.is_error())
    });
    is_valid.then_some(module)
}

fn pipelines(rng: &mut Rng) -> Vec<Settings> {
    let flags: Vec<_> = super::all().map(|pass| pass.flag.to_string()).collect();
    let alone = flags.iter().map(|flag| Settings {
        passes: vec![flag.clone()],
        opt_mode: OptMode::Speed,
        ..Settings::default()
    });
    let sequences = (0..SEQUENCES_EACH).map(|_| testing::random_pipeline(rng));
    alone.chain(sequences).collect()
}

#[test]
#[ignore = "set OSSA_CORPUS to a folder whose subfolders hold .sil files"]
fn passes_keep_real_modules_valid() {
    let corpus = PathBuf::from(std::env::var("OSSA_CORPUS").expect("OSSA_CORPUS is set"));
    let files = entries(&corpus)
        .into_iter()
        .flat_map(|folder| entries(&folder));
    let (mut modules, mut failures, mut rng) = (0, Vec::new(), Rng::with_seed(5));
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "sil")) {
        let Some(module) = read_if_valid(&std::fs::read_to_string(&path).expect("a text")) else {
            continue;
        };
        modules += 1;
        for settings in pipelines(&mut rng) {
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                let (result, _) = testing::run(module.clone(), &settings);
                let is_sequence = settings.passes.len() > 1;
                assert!(
                    !is_sequence || read_if_valid(&print_module(&result)).is_some(),
                    "the output does not read back"
                );
            }));
            failures.extend(
                outcome
                    .err()
                    .map(|_| format!("{} {settings:?}", path.display())),
            );
        }
    }
    assert!(
        modules > 0 && failures.is_empty(),
        "{}",
        failures.join("\n")
    );
    println!("{modules} modules");
}
