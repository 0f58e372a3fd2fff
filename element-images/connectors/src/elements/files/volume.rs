//! Files on a mounted volume.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use penstock_runtime::connect::Unavailable;

use super::{Store, TAIL};

/// Where it is mounted.
pub struct Volume(pub PathBuf);

impl Store for Volume {
    fn tail(&mut self, path: &str) -> Result<Option<Vec<u8>>, Unavailable> {
        let read = || {
            let (mut file, mut tail) = (File::open(self.0.join(path))?, Vec::new());
            // Its writer may have died before its name was on disk.
            self.sync_folders(&self.0.join(path));
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
            file.read_to_end(&mut tail).map(|_| Some(tail))
        };
        match read() {
            Err(why) if why.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map_err(failed(path)),
        }
    }

    fn create(&mut self, path: &str, content: &[u8]) -> Result<bool, Unavailable> {
        let target = self.0.join(path);
        // Unlike a rename, a link never replaces a file. But not every file system has links.
        let publish = |draft: &Path| match fs::hard_link(draft, &target) {
            Ok(()) => Ok(true),
            Err(_) if target.exists() => Ok(false),
            Err(_) => fs::rename(draft, &target).map(|()| true),
        };
        let created = with_draft(target.parent().unwrap_or(&self.0), content, publish).map_err(failed(path))?;
        self.sync_folders(&target);
        Ok(created)
    }

    fn check(&mut self, folder: &str) -> Result<(), Unavailable> {
        if !self.0.is_dir() {
            return Err(Unavailable::new(format!("no volume is mounted at {}", self.0.display())));
        }
        // With a byte, so that a full volume shows.
        with_draft(&self.0.join(folder), b"\n", |_| Ok(())).map_err(failed(folder))
    }
}

impl Volume {
    /// Those file systems that cannot sync a folder do not need it.
    fn sync_folders(&self, file: &Path) {
        for folder in file.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.0)) {
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
    }
}

/// A draft is on disk while `then` runs, under a name that readers pass over.
fn with_draft<T>(folder: &Path, content: &[u8], then: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    fs::create_dir_all(folder)?;
    let draft = folder.join(format!(".{:016x}.draft", fastrand::u64(..)));
    let mut file = File::create_new(&draft)?;
    let outcome = file.write_all(content).and_then(|()| file.sync_all()).and_then(|()| then(&draft));
    let _ = fs::remove_file(&draft);
    outcome
}

fn failed(path: &str) -> impl Fn(io::Error) -> Unavailable {
    move |why| Unavailable::new(format!("{path} cannot be written on its volume: {why}"))
}
