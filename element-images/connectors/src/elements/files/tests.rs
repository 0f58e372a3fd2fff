use std::{cell::RefCell, rc::Rc};

use serde_json::json;

use super::{format::Kind, *};
use crate::storing::testing::{ORIGIN, fields, numbered};

/// Files in memory. Now and then it does not see one that is there, or loses its reply to a write.
/// It never takes a large one.
#[derive(Clone)]
struct Flaky(Rc<RefCell<BTreeMap<String, Vec<u8>>>>, fastrand::Rng);

impl Store for Flaky {
    fn tail(&mut self, path: &str) -> Result<Option<Vec<u8>>, Unavailable> {
        Ok(self.0.borrow().get(path).cloned().filter(|_| self.1.u8(..5) > 0))
    }

    fn create(&mut self, path: &str, content: &[u8]) -> Result<bool, Unavailable> {
        if content.len() > 2 * SMALL_FILE {
            return Err(Unavailable::new("too slow"));
        }
        let is_new = !self.0.borrow().contains_key(path);
        self.0.borrow_mut().entry(path.to_owned()).or_insert_with(|| content.to_vec());
        if self.1.u8(..5) == 0 { Err(Unavailable::new("no reply")) } else { Ok(is_new) }
    }

    fn check(&mut self, _: &str) -> Result<(), Unavailable> {
        Ok(())
    }
}

fn format(kind: Kind) -> Format {
    Format::new(kind, &fields(json!([{"name": "=n", "type": "string"}]))).unwrap()
}

fn sink(store: impl Store + 'static, max_bytes: usize) -> Files {
    Files {
        store: Box::new(store),
        format: format(Kind::Jsonl),
        folder: "out".to_owned(),
        origin: ORIGIN.to_owned(),
        max_bytes,
        every: Duration::from_secs(3600),
        open: BTreeMap::new(),
        bytes: 0,
        most_rows: usize::MAX,
        due: None,
        written: BTreeMap::new(),
        is_reached: false,
    }
}

#[test]
fn every_event_is_in_one_file_whatever_crashes_or_runs_on_after_it_was_replaced() {
    const EVENTS: usize = 120;
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let values = [Value::from(format!("{ORIGIN}-0-999-0-0").as_str())];
        let mut events: Vec<_> = (0..EVENTS).map(|at| numbered(at as i64, random.i64(0..3) * DAY, &values)).collect();
        events.iter_mut().for_each(|event| event.position.partition = random.u32(..2));
        let files = Rc::new(RefCell::default());
        // Each with the next event that it reads. Only the last can commit.
        let (mut pods, mut committed) = (Vec::<(Files, usize)>::new(), 0);
        while committed < EVENTS {
            if pods.is_empty() || random.u8(..30) == 0 {
                pods.retain(|_| random.bool());
                pods.push((sink(Flaky(files.clone(), random.fork()), random.usize(100..2000)), committed));
            }
            let (turn, owner) = (random.usize(..pods.len()), pods.len() - 1);
            let (pod, next) = &mut pods[turn];
            let until = EVENTS.min(*next + random.usize(..9));
            while *next < until {
                *next += usize::from(pod.send(&events[*next..=*next], &mut Receipt::new(1)).is_ok());
                assert!(pod.bytes <= 2 * pod.max_bytes + 200);
            }
            if random.u8(..4) == 0 {
                (pod.due, pod.most_rows) = (None, random.usize(1..9));
            }
            if matches!(pod.flush(false), Ok(Flushed::All)) && turn == owner && random.bool() {
                committed = *next;
            }
        }
        let lines = String::from_utf8(files.take().into_values().flatten().collect()).unwrap();
        let mut found: Vec<_> = lines.lines().map(|line| last_place(line.as_bytes(), ORIGIN).unwrap().0).collect();
        found.sort();
        assert_eq!(found, Vec::from_iter(0..EVENTS as i64), "seed {seed}");
    }
}

#[test]
fn a_file_that_is_too_large_for_the_link_goes_in_parts() {
    let files = Rc::new(RefCell::default());
    let mut pod = sink(Flaky(files.clone(), fastrand::Rng::with_seed(1)), 64 * SMALL_FILE);
    let values = [Value::from("x".repeat(SMALL_FILE / 8).as_str())];
    let events: Vec<_> = (0..64).map(|offset| numbered(offset, 0, &values)).collect();
    pod.send(&events, &mut Receipt::new(64)).unwrap();
    assert!((0..50).any(|_| pod.flush(true).is_ok()));
    assert_eq!(files.take().into_values().flatten().filter(|byte| *byte == b'\n').count(), 64);
}

#[test]
fn a_file_of_any_format_tells_its_last_event_and_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let mut volume = Volume(folder.path().to_owned());
    let values = [Value::from("x".repeat(1000).as_str())];
    let events: Vec<_> = (0..101).map(|offset| numbered(offset, 0, &values)).collect();
    for format in [Kind::Parquet, Kind::Csv, Kind::Jsonl].map(format) {
        let path = format!("a/b/c.{}", format.ending());
        assert!(volume.tail(&path).unwrap().is_none());
        assert!(volume.create(&path, &format.write(&events).unwrap()).unwrap());
        assert!(!volume.create(&path, b"other").unwrap());
        assert_eq!(last_place(&volume.tail(&path).unwrap().unwrap(), ORIGIN), Some((100, 0)));
    }
    assert_eq!(folder.path().join("a/b").read_dir().unwrap().count(), 3);
}
