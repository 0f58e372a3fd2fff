//! Packs the page into the binary: the bundle in `$PENSTOCK_PAGE`, or else one that npm makes in `$OUT_DIR`.

use std::{
    env,
    error::Error,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Command,
};

use flate2::{Compression, write::GzEncoder};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const LOCK: &str = "package-lock.json";
/// What a bundle is made from, in `page/`.
const SOURCES: [&str; 8] =
    ["src", "public", "index.html", "vite.config.js", "tsconfig.json", "package.json", ".npmrc", LOCK];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-env-changed=PENSTOCK_PAGE");
    let page = match env::var_os("PENSTOCK_PAGE").map(PathBuf::from) {
        Some(page) if page.join("index.html").is_file() => {
            watch(&page);
            Some(page)
        }
        Some(page) => return Err(format!("PENSTOCK_PAGE is {}, which has no index.html", page.display()).into()),
        None => bundle(&out.join("page"))?,
    };
    embed(page.as_deref(), &out)
}

/// Works on a copy, since a build must not write to its sources. Without a usable npm, there is no page.
fn bundle(work: &Path) -> Result<Option<PathBuf>> {
    let sources = Path::new("page");
    for name in SOURCES {
        watch(&sources.join(name));
        if work.join(name).is_dir() {
            fs::remove_dir_all(work.join(name))?;
        }
        for file in files(&sources.join(name))? {
            let copy = work.join(file.strip_prefix(sources)?);
            fs::create_dir_all(copy.parent().unwrap_or(work))?;
            // Not `copy`, which would make the copy read-only where the sources are.
            fs::write(copy, fs::read(file)?)?;
        }
    }

    let (lock, installed) = (fs::read(work.join(LOCK))?, work.join("node_modules/.installed"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        if let Err(error) = npm(work, &["ci", "--omit=dev", "--prefer-offline"]) {
            let advice = "It needs Node.js 20.19 or 22.12 or later, npm, and npm's registry.";
            for line in format!("`penstock console` will lack its page. {advice}\n{error}").lines().take(12) {
                println!("cargo::warning={line}");
            }
            // A file that is not there makes the next build try again.
            watch(&work.join("missing"));
            return Ok(None);
        }
        fs::write(installed, lock)?;
    }
    npm(work, &["run", "build"])?;
    Ok(Some(work.join("dist")))
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let done = Command::new("npm").args(arguments).current_dir(folder).output();
    let done = done.map_err(|error| format!("npm cannot be run: {error}"))?;
    if done.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&done.stderr).into()) }
}

/// Writes `page.rs`: each file's path, and its bytes in gzip. Without a page, the list is empty.
fn embed(page: Option<&Path>, out: &Path) -> Result<()> {
    let mut entries = String::new();
    if let Some(page) = page {
        for (number, file) in files(page)?.iter().enumerate() {
            let packed = out.join(format!("{number}.gz"));
            let mut encoder = GzEncoder::new(fs::File::create(&packed)?, Compression::default());
            encoder.write_all(&fs::read(file)?)?;
            encoder.finish()?;
            entries += &format!("({:?}, include_bytes!({packed:?})),\n", file.strip_prefix(page)?);
        }
    }
    Ok(fs::write(out.join("page.rs"), format!("&[\n{entries}]"))?)
}

/// The file at `path`, or all that are under it, in order.
fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path)? {
        found.extend(files(&entry?.path())?);
    }
    found.sort();
    Ok(found)
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
