//! What the targets share. A checksum would stop a fuzzer at the door, so besides raw bytes each
//! driver is given frames that are sound on the outside.

pub mod network;
pub mod reader;

/// Cuts the input into pieces, each after a byte that the target interprets and a length.
pub fn pieces(mut input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[choice, length], rest) = input.split_first_chunk()?;
        let piece;
        (piece, input) = rest.split_at(rest.len().min(usize::from(length % 128)));
        Some((choice, piece))
    })
}

/// A decoder must find the same frames however the bytes are split, and again in what they encode to.
pub fn check_decoder<D: Default, F: PartialEq>(
    input: &[u8],
    push: impl Fn(&mut D, &[u8]) -> Vec<F>,
    encode: impl Fn(&F) -> Vec<u8>,
) {
    let frames = push(&mut D::default(), input);
    let (mut decoder, size) = (D::default(), input.len() % 7 + 1);
    assert!(input.chunks(size).flat_map(|chunk| push(&mut decoder, chunk)).collect::<Vec<_>>() == frames);
    for frame in frames {
        let bytes = encode(&frame);
        assert!(bytes.is_empty() || push(&mut D::default(), &bytes) == [frame]);
    }
}
