//! `check DIR [ROUNDS]` checks a folder with a new engine each round, for `cargo xtask embed`.

use std::error::Error;
use std::time::Instant;

use gruntle::Engine;
use gruntle::api::CheckRequest;
use gruntle_fs::{DiskVfs, locate};

fn main() -> Result<(), Box<dyn Error>> {
    let dir = std::env::args().nth(1).ok_or("no folder")?;
    let rounds = std::env::args().nth(2).map_or(Ok(1), |rounds| rounds.parse())?;
    let (mut times, mut diagnostics) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        let start = Instant::now();
        diagnostics = Engine::new(DiskVfs, locate(dir.as_ref())?).check(&CheckRequest::default()).diagnostics;
        times.push(start.elapsed());
    }

    times.sort();
    println!("median in ms: {}", times[rounds / 2].as_secs_f64() * 1000.0);
    diagnostics.iter().for_each(|diagnostic| println!("code: {}", diagnostic.code));
    Ok(())
}
