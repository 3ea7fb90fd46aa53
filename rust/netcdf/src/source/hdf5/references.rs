//! Turns the references in a `DIMENSION_LIST` into paths. A reference is the address of an object.
//! The HDF5 crate neither follows those in a list nor tells an object's address, so this module
//! walks the groups with the crate's decoders.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashSet, VecDeque, btree_map::Entry},
    fs,
    os::unix::fs::FileExt,
    sync::Arc,
};

use rust_hdf5::format::{
    BlockReader, FormatContext, FormatError, FormatResult,
    btree_v1::BTreeV1Node,
    dense_link::read_dense_links,
    global_heap::{GlobalHeapCollection, decode_vlen_reference, vlen_reference_size},
    local_heap::{LocalHeapHeader, local_heap_get_string},
    messages::{
        MSG_LINK, MSG_LINK_INFO, MSG_OBJ_HEADER_CONTINUATION, MSG_SYMBOL_TABLE,
        link::{LinkMessage, LinkTarget},
        link_info::LinkInfoMessage,
    },
    object_header::ObjectHeader,
    superblock::{SuperblockV0V1, SuperblockV2V3, detect_superblock_version},
    symbol_table::SymbolTableNode,
};

use crate::{
    error::{Error, Result},
    source::join,
};

/// The flag of an object header whose messages each have two bytes for their order of creation.
const TRACKS_ORDER: u8 = 0x04;

pub struct References {
    reader: Reader,
    walk: RefCell<Walk>,
}

/// A search through the groups, level by level, that goes only as far as it is asked to.
struct Walk {
    paths: BTreeMap<u64, String>,
    unvisited: VecDeque<u64>,
}

impl References {
    /// `base` is where the superblock is, from which addresses count.
    pub fn new(file: Arc<fs::File>, base: u64) -> Result<Self> {
        let length = file.metadata()?.len().saturating_sub(base);
        let mut reader = Reader { file, base, length, sizes: FormatContext::default_v3() };
        let (root, sizeof_addr, sizeof_size) = reader.decode(0, |bytes| {
            Ok(if detect_superblock_version(bytes)? < 2 {
                let it = SuperblockV0V1::decode(bytes)?;
                (it.root_symbol_table_entry.obj_header_addr, it.sizeof_offsets, it.sizeof_lengths)
            } else {
                let it = SuperblockV2V3::decode(bytes)?;
                (it.root_group_object_header_address, it.sizeof_offsets, it.sizeof_lengths)
            })
        })?;
        reader.sizes = FormatContext { sizeof_addr, sizeof_size };
        let walk = Walk { paths: [(root, String::new())].into(), unvisited: [root].into() };
        Ok(Self { reader, walk: RefCell::new(walk) })
    }

    /// The scale of each axis in the bytes of a `DIMENSION_LIST`. Like libnetcdf, it takes the last
    /// of several.
    pub fn scales(&self, list: &[u8]) -> Result<Vec<Option<String>>> {
        let sizes = &self.reader.sizes;
        let scale = |axis| {
            let (count, heap, index) = decode_vlen_reference(axis, sizes)?;
            let Some(last) = (count as usize).checked_sub(1) else { return Ok(None) };
            let (heap, _) =
                self.reader.decode(heap, |it| GlobalHeapCollection::decode(it, sizes))?;
            let references = u16::try_from(index).ok().and_then(|it| heap.get_object(it));
            match references.and_then(|it| it.chunks_exact(sizes.sizeof_addr.into()).nth(last)) {
                Some(address) => self.path(little_endian(address)).map(Some),
                None => Err(Error::damaged("the reference to a dimension is lost")),
            }
        };
        list.chunks_exact(vlen_reference_size(sizes)).map(scale).collect()
    }

    /// A path for each object of the file.
    pub fn paths(&self) -> Result<Vec<String>> {
        while self.visit_next()? {}
        Ok(self.walk.borrow().paths.values().filter(|it| !it.is_empty()).cloned().collect())
    }

    fn path(&self, address: u64) -> Result<String> {
        loop {
            if let Some(path) = self.walk.borrow().paths.get(&address) {
                return Ok(path.clone());
            }
            if !self.visit_next()? {
                fail!(File, "one of its dimensions was deleted, or has a name that is not UTF-8");
            }
        }
    }

    /// Notes the links of one more object, and returns false if none was left.
    fn visit_next(&self) -> Result<bool> {
        let walk = &mut *self.walk.borrow_mut();
        let Some(object) = walk.unvisited.pop_front() else { return Ok(false) };
        let group = walk.paths[&object].clone();
        for (name, address) in self.reader.links(object)? {
            if let Entry::Vacant(entry) = walk.paths.entry(address) {
                entry.insert(join(&group, &name));
                walk.unvisited.push_back(address);
            }
        }
        Ok(true)
    }
}

struct Reader {
    file: Arc<fs::File>,
    base: u64,
    length: u64,
    sizes: FormatContext,
}

impl Reader {
    /// Reads so many bytes, or those up to the end of the file.
    fn read(&self, address: u64, length: u64) -> FormatResult<Vec<u8>> {
        let invalid = |error: &dyn ToString| FormatError::InvalidData(error.to_string());
        let length = length.min(self.length.saturating_sub(address));
        let mut bytes = vec![0; usize::try_from(length).map_err(|it| invalid(&it))?];
        let offset = self.base.saturating_add(address);
        self.file.read_exact_at(&mut bytes, offset).map_err(|it| invalid(&it))?;
        Ok(bytes)
    }

    /// Decodes a structure whose length only the decoder can tell.
    fn decode<T>(&self, address: u64, decode: impl Fn(&[u8]) -> FormatResult<T>) -> Result<T> {
        let mut length = 4096;
        loop {
            let bytes = self.read(address, length)?;
            match decode(&bytes) {
                Err(FormatError::BufferTooShort { .. }) if bytes.len() as u64 == length => {
                    length *= 4;
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    /// The hard links of an object, without those whose names are not UTF-8. A dataset has none.
    fn links(&self, object: u64) -> Result<Vec<(String, u64)>> {
        let (mut links, mut named) = (Vec::new(), Vec::new());
        for (kind, body) in self.messages(object)? {
            match kind {
                MSG_LINK => links.extend(LinkMessage::decode(&body, &self.sizes).map(|it| it.0)),
                MSG_LINK_INFO => {
                    let (info, _) = LinkInfoMessage::decode(&body, &self.sizes)?;
                    if info.is_dense() {
                        let dense = read_dense_links(&info, &self.sizes, &mut &*self)?;
                        links.extend(dense.records.into_iter().flat_map(|it| it.1));
                    }
                }
                MSG_SYMBOL_TABLE => named = self.symbol_table(self.address_pair(&body)?)?,
                _ => {}
            }
        }
        for link in links {
            if let LinkTarget::Hard { address } = link.target {
                named.push((link.name, address));
            }
        }
        Ok(named)
    }

    /// The links of a group in the earliest format: a B-tree of entries, and a heap of their names.
    fn symbol_table(&self, (tree, heap): (u64, u64)) -> Result<Vec<(String, u64)>> {
        let (address, size) = (self.sizes.sizeof_addr.into(), self.sizes.sizeof_size.into());
        let heap = self.decode(heap, |it| LocalHeapHeader::decode(it, address, size))?;
        let names = self.read(heap.data_addr, heap.data_size)?;
        let (mut links, mut nodes, mut seen) = (Vec::new(), vec![tree], HashSet::new());
        while let Some(node) = nodes.pop() {
            let node = self.decode(node, |it| BTreeV1Node::decode(it, address, size, u16::MAX))?;
            for child in node.children.into_iter().filter(|&it| seen.insert(it)) {
                if node.level > 0 {
                    nodes.push(child);
                    continue;
                }
                let leaf =
                    self.decode(child, |it| SymbolTableNode::decode(it, address, size, u16::MAX))?;
                // A soft link has no address.
                for entry in leaf.entries.iter().filter(|it| it.obj_header_addr < self.length) {
                    let name = local_heap_get_string(&names, entry.name_offset);
                    links.extend(name.map(|name| (name, entry.obj_header_addr)));
                }
            }
        }
        Ok(links)
    }

    /// The kind and body of each message in an object's header and in its continuations.
    fn messages(&self, object: u64) -> Result<Vec<(u16, Vec<u8>)>> {
        let (header, is_version_1) =
            self.decode(object, |it| Ok((ObjectHeader::decode_any(it)?.0, it[0] == 1)))?;
        // A message starts with its kind and two bytes for its size. A block of version 2 has
        // four bytes of signature before its messages, and four of checksum after them.
        let (kind_size, prefix, frame) = match (is_version_1, header.flags & TRACKS_ORDER) {
            (true, _) => (2, 8, 0),
            (false, 0) => (1, 4, 4),
            (false, _) => (1, 6, 4),
        };
        let mut messages: Vec<_> =
            header.messages.into_iter().map(|it| (it.msg_type, it.data)).collect();
        let (mut next, mut seen) = (0, HashSet::new());
        while let Some((kind, body)) = messages.get(next) {
            next += 1;
            if *kind != MSG_OBJ_HEADER_CONTINUATION || !seen.insert(body.clone()) {
                continue;
            }
            let (address, length) = self.continuation(body)?;
            let block = self.read(address, length)?;
            let mut rest = block.get(frame..block.len().saturating_sub(frame)).unwrap_or_default();
            while let Some((head, tail)) = rest.split_at_checked(prefix) {
                let kind = u16::from_le_bytes([head[0], if is_version_1 { head[1] } else { 0 }]);
                let size = u16::from_le_bytes([head[kind_size], head[kind_size + 1]]);
                let (body, tail) = tail.split_at_checked(size.into()).ok_or_else(cut_short)?;
                messages.push((kind, body.into()));
                rest = tail;
            }
        }
        Ok(messages)
    }

    fn continuation(&self, body: &[u8]) -> Result<(u64, u64)> {
        two_numbers(body, self.sizes.sizeof_addr, self.sizes.sizeof_size)
    }

    fn address_pair(&self, body: &[u8]) -> Result<(u64, u64)> {
        two_numbers(body, self.sizes.sizeof_addr, self.sizes.sizeof_addr)
    }
}

impl BlockReader for &Reader {
    fn read_block(&mut self, address: u64, length: u64) -> FormatResult<Vec<u8>> {
        self.read(address, length)
    }
}

fn two_numbers(bytes: &[u8], first_size: u8, second_size: u8) -> Result<(u64, u64)> {
    let (first, rest) = bytes.split_at_checked(first_size.into()).ok_or_else(cut_short)?;
    let second = rest.get(..second_size.into()).ok_or_else(cut_short)?;
    Ok((little_endian(first), little_endian(second)))
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn cut_short() -> Error {
    Error::damaged("a message in the header of an object is cut short")
}
