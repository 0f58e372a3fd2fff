//! How `penstock run` talks with an element in a child process: frames on its standard input and output.

use std::{
    fs::File,
    io::{self, BufRead, BufWriter, Write},
    os::fd::AsFd,
    process::ExitCode,
};

use penstock_model::invocation::Invocation;

use crate::{
    Catalog, DeadLetter, Error,
    local::{Local, Options},
    time,
};

const VERSION: u8 = 1;
const LARGEST_FRAME: usize = 64 << 20;

#[derive(Debug)]
pub enum Frame {
    Invocation(Box<Invocation>),
    /// In Penstock's own format, with the number of its input or output.
    Record(u32, Vec<u8>),
    DeadLetter(Box<DeadLetter>),
    /// Asks for all that can be emitted so far, and follows that as the answer.
    Sync,
}

impl Frame {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (kind, payload) = match self {
            Self::Invocation(invocation) => (b'I', [vec![VERSION], serde_json::to_vec(invocation)?].concat()),
            Self::Record(number, record) => (b'R', [&number.to_be_bytes(), record.as_slice()].concat()),
            Self::DeadLetter(letter) => (b'D', serde_json::to_vec(letter)?),
            Self::Sync => (b'S', Vec::new()),
        };
        out.write_all(&[kind])?;
        out.write_all(&(bounded(payload.len())? as u32).to_be_bytes())?;
        out.write_all(&payload)
    }

    /// `None` at the end.
    pub fn read(from: &mut impl BufRead) -> io::Result<Option<Self>> {
        let start = from.fill_buf()?;
        let Some(&kind) = start.first() else { return Ok(None) };
        if !b"IRDS".contains(&kind) {
            let text = String::from_utf8_lossy(&start[..start.len().min(60)]);
            return Err(io::Error::other(format!("{text:?} is not a frame")));
        }
        let cut_short = |_| io::Error::other("the last frame is cut short");
        let mut head = [0; 5];
        from.read_exact(&mut head).map_err(cut_short)?;
        let [_, length @ ..] = head;
        let mut payload = vec![0; bounded(u32::from_be_bytes(length) as usize)?];
        from.read_exact(&mut payload).map_err(cut_short)?;
        Ok(Some(match (kind, payload.as_slice()) {
            (b'I', [VERSION, json @ ..]) => Self::Invocation(serde_json::from_slice(json)?),
            (b'I', _) => return Err(io::Error::other(format!("only version {VERSION} of the pipe is spoken here"))),
            (b'R', &[a, b, c, d, ref record @ ..]) => Self::Record(u32::from_be_bytes([a, b, c, d]), record.to_vec()),
            (b'D', json) => Self::DeadLetter(serde_json::from_slice(json)?),
            (b'S', _) => Self::Sync,
            _ => return Err(io::Error::other("a record's frame lacks its number")),
        }))
    }
}

fn bounded(length: usize) -> io::Result<usize> {
    let too_large = || io::Error::other(format!("a frame of {length} bytes is over {} MiB", LARGEST_FRAME >> 20));
    Some(length).filter(|length| *length <= LARGEST_FRAME).ok_or_else(too_large)
}

/// What an element's program does for the argument `pipe`.
pub fn serve(catalog: Catalog) -> ExitCode {
    let output = private_stdout().map(BufWriter::new).map_err(Error::from);
    match output.and_then(|mut output| run(&catalog, &mut io::stdin().lock(), &mut output)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            let _ = writeln!(io::stderr(), "error: {why}");
            ExitCode::FAILURE
        }
    }
}

/// Takes standard output for the frames. What an element prints then goes to standard error.
#[allow(unsafe_code)]
fn private_stdout() -> io::Result<File> {
    unsafe extern "C" {
        fn dup2(from: i32, to: i32) -> i32;
    }
    let own = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: descriptor 1 stays open, and no value owns it.
    if unsafe { dup2(2, 1) } < 0 { Err(io::Error::last_os_error()) } else { Ok(own.into()) }
}

fn run(catalog: &Catalog, input: &mut impl BufRead, output: &mut impl Write) -> Result<(), Error> {
    let Some(Frame::Invocation(invocation)) = Frame::read(input)? else {
        return Err(Error::Invocation("none came on standard input; `pipe` is for `penstock run --element`".into()));
    };
    let mut local = Local::new(&invocation, catalog, Options { live: true, ..Options::default() })?;
    let relays = invocation.outputs.iter().map(|output| local.relay(output)).collect::<Result<Vec<_>, _>>()?;
    let mut emit = |local: &mut Local| {
        local.process(time::now())?;
        for &relay in &relays {
            local.take_records(relay).into_iter().try_for_each(|it| Frame::Record(relay as u32, it).write(output))?;
        }
        local.dead_letters().drain(..).try_for_each(|letter| Frame::DeadLetter(letter.into()).write(output))?;
        Frame::Sync.write(output)?;
        Ok::<_, Error>(output.flush()?)
    };
    while let Some(frame) = Frame::read(input)? {
        match frame {
            Frame::Record(number, record) => local.push_native(number as usize, &record),
            Frame::Sync => emit(&mut local)?,
            _ => return Err(io::Error::other("only records and syncs may follow the invocation graph").into()),
        }
    }
    (0..invocation.inputs.len()).for_each(|input| local.end(input));
    emit(&mut local)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_of_version_1_keep_their_bytes() {
        let mut bytes = Vec::new();
        [Frame::Record(2, b"ab".into()), Frame::Sync].iter().for_each(|frame| frame.write(&mut bytes).unwrap());
        assert_eq!(bytes, b"R\0\0\0\x06\0\0\0\x02abS\0\0\0\0");
        let bytes = &mut bytes.as_slice();
        assert!(matches!(Frame::read(bytes), Ok(Some(Frame::Record(2, record))) if record == b"ab"));
        assert!(matches!((Frame::read(bytes), Frame::read(bytes)), (Ok(Some(Frame::Sync)), Ok(None))));
    }

    #[test]
    fn what_is_no_frame_is_refused_with_its_cause() {
        let cause = |mut bytes: &[u8]| Frame::read(&mut bytes).unwrap_err().to_string();
        assert_eq!(cause(b"hello\n"), r#""hello\n" is not a frame"#);
        assert!(cause(b"Ready to go").contains("over 64 MiB"));
        assert!(cause(b"R\0\0\0\x09ab").contains("cut short"));
        assert!(cause(b"R\0\0\0\x01a").contains("lacks its number"));
        assert!(cause(b"I\0\0\0\x03\x02{}").contains("only version 1"));
    }
}
