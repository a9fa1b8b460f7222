//! Any bytes on a pipe are refused, or mean something that travels unchanged.

use schema_profile_core::protocol::{FileSender, Reply, StatusLog, read_call, read_reply, write_call, write_reply};

/// The first byte picks the pipe. After a capital, each line becomes a frame, since a fuzzer seldom guesses a length.
pub fn protocol(input: &[u8]) {
    let Some((choice, rest)) = input.split_first() else { return };
    let frame = |line: &[u8]| [&(line.len() as u64).to_le_bytes(), &3u64.to_le_bytes(), line, b"raw"].concat();
    let framed = || rest.split(|byte| *byte == b'\n').flat_map(frame).collect::<Vec<_>>();
    match choice {
        b'C' => call(&framed()),
        b'c' => call(rest),
        b'R' => reply(&framed()),
        b'r' => reply(rest),
        _ => status(rest, usize::from(*choice).max(1)),
    }
}

fn call(mut bytes: &[u8]) {
    let Ok((call, cached)) = read_call(&mut bytes) else { return };
    let mut sent = Vec::new();
    write_call(&mut sent, &call, &cached).unwrap();
    let (again, cached_again) = read_call(&mut &sent[..]).unwrap();
    assert_eq!((format!("{call:?}"), cached.len()), (format!("{again:?}"), cached_again.len()));
    for (key, file) in cached {
        let again = &cached_again[&key];
        assert_eq!((&file.layout, file.rows, &file.stats.columns), (&again.layout, again.rows, &again.stats.columns));
    }
    assert!(read_call(&mut &sent[..sent.len() - 1]).is_err());
}

fn reply(mut bytes: &[u8]) {
    let Ok(reply) = read_reply(&mut bytes) else { return };
    let (mut sent, mut sender) = (Vec::new(), FileSender::default());
    if let Reply::Measured(measured) = &reply {
        measured.value.files.iter().for_each(|record| sender.send(&mut sent, record).unwrap());
    }
    write_reply(&mut sent, &reply).unwrap();
    assert_eq!(format!("{reply:?}"), format!("{:?}", read_reply(&mut &sent[..]).unwrap()));
    assert!(read_reply(&mut &sent[..sent.len() - 1]).is_err());
}

/// It does not matter in what pieces the bytes come.
fn status(bytes: &[u8], piece: usize) {
    let (mut whole, mut pieces) = (StatusLog::default(), StatusLog::default());
    whole.push(bytes);
    bytes.chunks(piece).for_each(|piece| pieces.push(piece));
    assert_eq!((whole.files(), whole.printed(), &whole.progress), (pieces.files(), pieces.printed(), &pieces.progress));
}
