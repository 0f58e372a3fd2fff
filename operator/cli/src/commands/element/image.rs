//! An image of one layer, made from files of this machine, in the form that `docker save` writes.

use std::{
    collections::{BTreeMap, BTreeSet},
    env::consts::ARCH,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, Write},
    path::{Component, Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use sha2::{Digest, Sha256};
use tar::{Builder, EntryType, Header};

/// Whom to trust, time zones, and where the libraries are.
const SYSTEM: [&str; 3] = ["/etc/ssl/certs/ca-certificates.crt", "/usr/share/zoneinfo", "/etc/ld.so.cache"];

#[derive(Default)]
pub struct Image {
    /// For each path in the image, without its first slash, the file that goes there.
    files: BTreeMap<PathBuf, PathBuf>,
    pub entrypoint: Vec<String>,
    /// Each `NAME=VALUE`.
    pub environment: Vec<String>,
}

impl Image {
    pub fn new() -> Result<Self> {
        let mut image = Self::default();
        let is_wanted = |path: &Path| !["right", "posix", "localtime"].iter().any(|name| path.ends_with(name));
        for path in SYSTEM.iter().filter(|path| Path::new(path).exists()) {
            image.add_if(path, path, &is_wanted)?;
        }
        Ok(image)
    }

    /// Adds a file, or a folder with all in it. Links are followed.
    pub fn add(&mut self, from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<()> {
        self.add_if(from, to, &|_| true)
    }

    /// Like [`Self::add`], without the files and folders inside that are not `wanted`.
    pub fn add_if(
        &mut self,
        from: impl AsRef<Path>,
        to: impl AsRef<Path>,
        wanted: &dyn Fn(&Path) -> bool,
    ) -> Result<()> {
        let (from, to) = (from.as_ref(), to.as_ref());
        let unreadable = || format!("cannot read {}", from.display());
        let real = from.canonicalize().with_context(unreadable)?;
        if real.is_file() {
            self.files.insert(inside(to), real);
        } else if real.is_dir() {
            for entry in fs::read_dir(from).with_context(unreadable)? {
                let entry = entry.with_context(unreadable)?;
                // A link may lead nowhere, or back to a folder that is being read.
                let leads_on = entry.path().canonicalize().is_ok_and(|target| !real.starts_with(target));
                if leads_on && wanted(&entry.path()) {
                    self.add_if(entry.path(), to.join(entry.file_name()), wanted)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the shared libraries that these files load, where they are on this machine, unless they were added before.
    pub fn add_libraries_of(&mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        let mut ldd = Command::new("ldd");
        ldd.arg("--").args(files.into_iter().map(|file| file.as_ref().to_owned())).env_remove("LD_PRELOAD");
        // It fails for a file that loads nothing.
        let listing = ldd.output().context("cannot run `ldd`, which finds a program's libraries")?.stdout;
        let added: BTreeSet<_> = self.files.values().cloned().collect();
        for line in String::from_utf8_lossy(&listing).lines() {
            let found = line.rsplit_once(" (0x").and_then(|(start, _)| start.rsplit("=> ").next()).map(str::trim);
            if let Some(library) = found.map(Path::new).filter(|path| path.is_absolute())
                && !added.contains(&library.canonicalize()?)
            {
                self.add(library, library)?;
            }
        }
        Ok(())
    }

    /// Makes it the image of a compiled program, and returns the command that runs that here.
    pub fn run_program(&mut self, program: &Path) -> Result<Command> {
        let mut start = [0; 4];
        let is_compiled =
            File::open(program).and_then(|mut it| it.read_exact(&mut start)).is_ok_and(|()| start == *b"\x7fELF");
        ensure!(is_compiled, "{} is not a compiled program; name one, or a project's folder", program.display());
        self.add(program, "/element")?;
        self.add_libraries_of([program])?;
        self.entrypoint = vec!["/element".into()];
        Ok(Command::new(program))
    }

    pub fn name_and_tag(name: &str) -> (&str, Option<&str>) {
        name.rsplit_once(':')
            .filter(|(_, tag)| !tag.contains('/'))
            .map_or((name, None), |(name, tag)| (name, Some(tag)))
    }

    /// Returns the image's name with its tag. The same files give the same archive.
    pub fn write(&self, name: &str, archive: &Path) -> Result<String> {
        let mut layer = tempfile::tempfile().context("cannot make a temporary file")?;
        let layer_digest = self.write_layer(&mut layer)?;
        let architecture = [("x86_64", "amd64"), ("aarch64", "arm64")].iter().find(|(ours, _)| *ours == ARCH);
        let config = json!({
            "os": "linux",
            "architecture": architecture.map_or(ARCH, |(_, theirs)| theirs),
            "config": {"User": "65532:65532", "Entrypoint": self.entrypoint, "Env": self.environment},
            "rootfs": {"type": "layers", "diff_ids": [format!("sha256:{layer_digest}")]},
        });
        let config = config.to_string();
        let digest = hex(Sha256::new_with_prefix(&config));
        let tagged = Self::name_and_tag(name).1.map_or_else(|| format!("{name}:{}", &digest[..12]), |_| name.into());
        let (config_file, layer_file) = (format!("{digest}.json"), format!("{layer_digest}.tar"));
        let index = json!([{"Config": config_file, "RepoTags": [tagged], "Layers": [layer_file]}]).to_string();

        let mut write = || {
            let mut out = Builder::new(BufWriter::new(File::create(archive)?));
            for (path, text) in [("manifest.json", &index), (&config_file, &config)] {
                out.append_data(&mut header(EntryType::Regular, text.len() as u64, 0o644), path, text.as_bytes())?;
            }
            layer.rewind()?;
            out.append_data(&mut header(EntryType::Regular, layer.metadata()?.len(), 0o644), &layer_file, &layer)?;
            out.into_inner()?.flush()
        };
        write().with_context(|| format!("cannot write {}", archive.display()))?;
        Ok(tagged)
    }

    fn write_layer(&self, file: &mut File) -> Result<String> {
        let mut layer = Builder::new(Hashing(BufWriter::new(file), Sha256::new()));
        let folders: BTreeSet<_> = self.files.keys().flat_map(|path| path.ancestors().skip(1)).collect();
        for folder in folders.into_iter().filter(|folder| folder.file_name().is_some()) {
            layer.append_data(&mut header(EntryType::Directory, 0, 0o755), folder, io::empty())?;
        }
        let mut places = BTreeMap::new();
        for (path, source) in &self.files {
            let place = *places.entry(source).or_insert(path);
            let mut append = || {
                if place != path {
                    return layer.append_link(&mut header(EntryType::Link, 0, 0o755), path, place);
                }
                let file = File::open(source)?;
                let size = file.metadata()?.len();
                layer.append_data(&mut header(EntryType::Regular, size, 0o755), path, file.take(size))
            };
            append().with_context(|| format!("cannot pack {}", source.display()))?;
        }
        let Hashing(mut file, hash) = layer.into_inner()?;
        file.flush()?;
        Ok(hex(hash))
    }
}

fn inside(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut inside, part| {
        match part {
            Component::Normal(name) => inside.push(name),
            Component::ParentDir => _ = inside.pop(),
            _ => {}
        }
        inside
    })
}

fn header(kind: EntryType, size: u64, mode: u32) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_mode(mode);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    header
}

fn hex(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

struct Hashing<W>(W, Sha256);

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
