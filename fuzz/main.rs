//! Fuzzes the reader that `OSSA_FUZZ` names. `./x fuzz` builds and starts it.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use ossa::properties::{self, Standing};

static PROPERTY: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("OSSA_FUZZ").as_deref() {
        Ok("sil") => |bytes| _ = properties::sil(&String::from_utf8_lossy(bytes), Standing::Sound),
        Ok("log") => properties::log,
        Ok("link") => properties::link,
        Ok("lesson") => |bytes| properties::lesson(&String::from_utf8_lossy(bytes)),
        _ => panic!("the targets are sil, log, link and lesson"),
    });

fuzz_target!(|bytes: &[u8]| PROPERTY(bytes));

// Few changes to bytes leave a text readable, so most changes are to words and lines.
fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if random.u8(..4) == 0 {
        return fuzzer_mutate(bytes, size, most);
    }
    let mutant = properties::mutate(&String::from_utf8_lossy(&bytes[..size]), &mut random);
    let size = mutant.len().min(most);
    bytes[..size].copy_from_slice(&mutant.as_bytes()[..size]);
    size
});
