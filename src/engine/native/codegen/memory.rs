//! Objects and strings: making them, and reaching into them. Every index is checked here.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use smallvec::smallvec;

use super::translator::{Region, Translator, Words};
use crate::engine::native::ir::{End, Storage, Tier, TypeId, Value};
use crate::engine::native::passes::Interval;
use crate::engine::native::raw::{
    ArrayHeader, Content, Context, Heap, ObjectLayout, SizeClass, Stop, TableHeader, WIDE_FLAG,
};
use crate::engine::native::runtime::natives;

const WORD_LEN: usize = size_of::<i64>();
/// An empty array has this many bytes for its first items right after its header.
const FIRST_ROOM: usize = 32;

impl Translator<'_> {
    fn storage_of(&self, object: Value) -> Storage {
        self.types[self.type_of(object)].storage
    }

    /// Stops unless the code may change `object`.
    pub(super) fn require_own(&mut self, object: Value) {
        if let Some(offset) = ObjectLayout::of(self.unit.code, self.type_of(object)).owner {
            let address = self.word(object);
            let (owner, own) =
                (self.load(Region::Field, address, offset), self.load_context(Context::OWNER));
            let is_own = self.builder.ins().icmp(IntCC::Equal, owner, own);
            self.stop_unless(is_own, Stop::Sharing);
        }
    }

    /// An object of zeros with `extra` bytes after it, and how many it really has there.
    pub(super) fn allocate(&mut self, ty: TypeId, extra: usize) -> (clif::Value, usize) {
        let layout = ObjectLayout::of(self.unit.code, ty);
        let from_runtime = |this: &mut Self| {
            let len = this.integer((layout.len + extra) as i64);
            this.call_rarely(&natives::allocate, &[len])
        };
        let (address, room) = match SizeClass::of(layout.len + extra, Content::Scanned) {
            Some(class) => {
                let run = Context::HEAP + Heap::offset_of_run(class);
                let [next, end] = [run, run + WORD_LEN].map(|offset| self.load_context(offset));
                let (detour, is_empty) =
                    (self.cold_block(), self.builder.ins().icmp(IntCC::Equal, next, end));
                self.leave_if(is_empty, true, detour);
                let after = self.add(next, class.cell_len() as i64);
                self.store_context(run, after);
                (self.rejoin(&[next], detour, from_runtime)[0], class.cell_len() - layout.len)
            }
            None => (from_runtime(self)[0], extra),
        };
        if let Some(offset) = layout.owner {
            let owner = self.load_context(Context::OWNER);
            self.store_words(Region::Field, address, offset, &[owner]);
        }
        (address, room)
    }

    pub(super) fn new_object(&mut self, ty: TypeId, items: &[Value]) -> clif::Value {
        let Storage { item, stride, .. } = self.types[ty].storage;
        if item == TypeId::NEVER
            || !self.types.object(ty).is_some_and(|object| object.kind.is_array())
        {
            return self.allocate(ty, 0).0;
        }
        let (address, room) =
            self.allocate(ty, if items.is_empty() { FIRST_ROOM } else { items.len() * stride });
        let data = self.add(address, ObjectLayout::of(self.unit.code, ty).len as i64);
        let [len, capacity] = [items.len(), room / stride].map(|count| self.integer(count as i64));
        let header = [
            (ArrayHeader::DATA, data),
            (ArrayHeader::LEN, len),
            (ArrayHeader::CAPACITY, capacity),
            (ArrayHeader::BASE, data),
        ];
        for (offset, word) in header {
            self.store_words(Region::Header, address, offset, &[word]);
        }
        for (index, &item) in items.iter().enumerate() {
            let place = self.add(data, (index * stride) as i64);
            self.store_item(place, item);
        }
        address
    }

    /// The offset of a field, and its type.
    fn place_of_field(&self, object: Value, index: usize) -> (usize, TypeId) {
        let ty = self.type_of(object);
        let fields = self.types.object(ty).map_or(&[][..], |object| &object.fields);
        (
            ObjectLayout::of(self.unit.code, ty).fields
                + WORD_LEN * self.types.words_of(&fields[..index]),
            fields[index],
        )
    }

    pub(super) fn field(&mut self, object: Value, index: usize) -> Words {
        let (address, (offset, ty)) = (self.word(object), self.place_of_field(object, index));
        let words = self.load_values(Region::Field, address, offset, &[ty]);
        if let Some(nonzero_word) = self.types[ty].nonzero_word {
            self.stop_unless(words[nonzero_word], Stop::Failure);
        }
        words
    }

    pub(super) fn set_field(&mut self, object: Value, index: usize, value: Value) {
        let (address, words) = (self.word(object), self.words(value));
        self.store_words(Region::Field, address, self.place_of_field(object, index).0, &words);
    }

    /// Of a table, its keys if `counts_keys` and else its entries.
    pub(super) fn length(&mut self, sized: Value, counts_keys: bool) -> clif::Value {
        let words = self.words(sized);
        match self.types.object(self.type_of(sized)) {
            Some(object) if object.kind.is_table() && counts_keys => {
                self.load(Region::Header, words[0], TableHeader::COUNT)
            }
            Some(_) => self.known.len_of(sized).unwrap_or_else(|| {
                let len = self.load(Region::Header, words[0], ArrayHeader::LEN);
                self.known.note_len(sized, len);
                len
            }),
            None => words[1],
        }
    }

    /// `index` as a position below `len`. The word of a big integer is out of range like its value.
    fn position(&mut self, index: Value, len: clif::Value) -> clif::Value {
        let word = self.word(index);
        self.known.position_of([word, len]).unwrap_or_else(|| {
            let position = self.checked_position(word, self.ranges[index.index()], len);
            self.known.note_position([word, len], position);
            position
        })
    }

    fn checked_position(
        &mut self,
        word: clif::Value,
        range: Interval,
        len: clif::Value,
    ) -> clif::Value {
        let checked = |this: &mut Self, position| {
            let is_inside = this.builder.ins().icmp(IntCC::UnsignedLessThan, position, len);
            this.stop_unless(is_inside, Stop::Failure);
            position
        };
        let from_end = |this: &mut Self| {
            let position = this.builder.ins().iadd(word, len);
            checked(this, position)
        };
        if range.least >= 0 {
            return checked(self, word);
        } else if range.most < 0 {
            return from_end(self);
        }
        let (detour, is_inside) =
            (self.cold_block(), self.builder.ins().icmp(IntCC::UnsignedLessThan, word, len));
        self.leave_if(is_inside, false, detour);
        self.rejoin(&[word], detour, |this| smallvec![from_end(this)])[0]
    }

    /// That of the item or the entry at `position`, which is in the object's storage.
    fn address_at(&mut self, object: Value, position: clif::Value) -> clif::Value {
        let (header, stride) =
            (self.word(object), self.integer(self.storage_of(object).stride as i64));
        let (data, offset) = (
            self.load(Region::Header, header, ArrayHeader::DATA),
            self.builder.ins().imul(position, stride),
        );
        self.builder.ins().iadd(data, offset)
    }

    fn address_of_item(&mut self, array: Value, index: Value) -> clif::Value {
        let len = self.length(array, false);
        let position = self.position(index, len);
        self.address_at(array, position)
    }

    fn load_item(&mut self, address: clif::Value, ty: TypeId) -> Words {
        if !ty.takes_a_byte() {
            return self.load_values(Region::Item, address, 0, &[ty]);
        }
        let flags = self.flags(Region::Item);
        smallvec![self.builder.ins().uload8(I64, flags, address, 0)]
    }

    fn store_item(&mut self, address: clif::Value, item: Value) {
        let words = self.words(item);
        if !self.type_of(item).takes_a_byte() {
            return self.store_words(Region::Item, address, 0, &words);
        }
        let (flags, byte) = (self.flags(Region::Item), self.builder.ins().ireduce(I8, words[0]));
        self.builder.ins().store(flags, byte, address, 0);
    }

    pub(super) fn item(&mut self, sequence: Value, index: Value) -> Words {
        if self.type_of(sequence) == TypeId::STR {
            let words = self.words(sequence);
            let position = self.position(index, words[1]);
            return smallvec![self.code_at(words[0], position)];
        }
        let address = self.address_of_item(sequence, index);
        self.load_item(address, self.storage_of(sequence).item)
    }

    /// The character at `position`, which is below the length of the string at `address`.
    pub(super) fn code_at(&mut self, address: clif::Value, position: clif::Value) -> clif::Value {
        let (detour, is_wide) =
            (self.cold_block(), self.compare_with(IntCC::SignedLessThan, address, 0));
        self.leave_if(is_wide, true, detour);
        let (flags, place) = (self.flags(Region::Text), self.builder.ins().iadd(address, position));
        let byte = self.builder.ins().uload8(I64, flags, place, 0);
        let wide = |this: &mut Self| {
            let (start, stride) =
                (this.add(address, WIDE_FLAG), this.integer(size_of::<u32>() as i64));
            let offset = this.builder.ins().imul(position, stride);
            let place = this.builder.ins().iadd(start, offset);
            smallvec![this.builder.ins().uload32(flags, place, 0)]
        };
        self.rejoin(&[byte], detour, wide)[0]
    }

    pub(super) fn set_item(&mut self, array: Value, index: Value, item: Value) {
        let address = self.address_of_item(array, index);
        self.store_item(address, item);
    }

    pub(super) fn push(&mut self, array: Value, item: Value) {
        let header = self.word(array);
        let [len, capacity] = [ArrayHeader::LEN, ArrayHeader::CAPACITY]
            .map(|offset| self.load(Region::Header, header, offset));
        let (detour, has_room) =
            (self.cold_block(), self.builder.ins().icmp(IntCC::UnsignedLessThan, len, capacity));
        self.leave_if(has_room, false, detour);
        self.rejoin(&[], detour, |this| {
            let layout = this.address_of_layout(this.type_of(array));
            this.call_rarely(&natives::make_room, &[layout, header])
        });
        let (address, longer) = (self.address_at(array, len), self.add(len, 1));
        self.store_item(address, item);
        self.store_words(Region::Header, header, ArrayHeader::LEN, &[longer]);
    }

    pub(super) fn pop(&mut self, array: Value, end: End) -> Words {
        let (header, len, Storage { item, stride, .. }) =
            (self.word(array), self.length(array, false), self.storage_of(array));
        self.stop_unless(len, Stop::Failure);
        let (shorter, zero) = (self.add(len, -1), self.integer(0));
        let address = self.address_at(array, if end == End::First { zero } else { shorter });
        let (words, layout) = (self.load_item(address, item), &self.types[item]);
        // What is left behind would keep objects alive.
        if layout.has_addresses || layout.has_integers && self.unit.tier == Tier::Wide {
            self.store_words(Region::Item, address, 0, &vec![zero; layout.words]);
        }
        self.store_words(Region::Header, header, ArrayHeader::LEN, &[shorter]);
        if end == End::First {
            let capacity = self.load(Region::Header, header, ArrayHeader::CAPACITY);
            let (second, less) = (self.add(address, stride as i64), self.add(capacity, -1));
            self.store_words(Region::Header, header, ArrayHeader::DATA, &[second]);
            self.store_words(Region::Header, header, ArrayHeader::CAPACITY, &[less]);
        }
        words
    }

    pub(super) fn direct_lookup(&mut self, table: Value, key: Value) -> clif::Value {
        let (header, key, beyond) = (self.word(table), self.word(key), self.next_block());
        let [index, slots] = [TableHeader::INDEX, TableHeader::SLOTS]
            .map(|offset| self.load(Region::Header, header, offset));
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, key, slots);
        self.leave_if(is_inside, false, beyond);
        let stride = self.integer(size_of::<u32>() as i64);
        let offset = self.builder.ins().imul(key, stride);
        let (flags, address) = (self.flags(Region::Index), self.builder.ins().iadd(index, offset));
        let slot = self.builder.ins().uload32(flags, address, 0);
        let position = self.add(slot, -1 - i64::from(TableHeader::DIRECT));
        let [absent, unknown] = [-1, -2].map(|result| self.integer(result));
        let position = self.builder.ins().smax(position, unknown);
        let result = self.builder.ins().select(slot, position, absent);
        self.rejoin(&[result], beyond, |this| smallvec![this.integer(-2)])[0]
    }

    pub(super) fn is_live(&mut self, table: Value, position: Value) -> clif::Value {
        let (position, len, detour) =
            (self.word(position), self.length(table, false), self.cold_block());
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, position, len);
        self.leave_if(is_inside, false, detour);
        let address = self.address_at(table, position);
        let stamp = self.load(Region::Item, address, 0);
        let stamp = self.rejoin(&[stamp], detour, |this| smallvec![this.integer(0)])[0];
        let is_live = self.compare_with(IntCC::NotEqual, stamp, 0);
        self.truth(is_live)
    }

    /// It fails unless there is a key at `position`.
    fn address_of_entry(&mut self, table: Value, position: Value) -> clif::Value {
        let (position, len) = (self.word(position), self.length(table, false));
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, position, len);
        self.stop_unless(is_inside, Stop::Failure);
        let address = self.address_at(table, position);
        let stamp = self.load(Region::Item, address, 0);
        self.stop_unless(stamp, Stop::Failure);
        address
    }

    pub(super) fn entry(&mut self, table: Value, position: Value) -> Words {
        let address = self.address_of_entry(table, position);
        self.load_values(Region::Item, address, WORD_LEN, &[self.storage_of(table).item])
    }

    pub(super) fn set_value(&mut self, table: Value, position: Value, value: Value) {
        let (address, words) = (self.address_of_entry(table, position), self.words(value));
        let offset = WORD_LEN * (1 + self.types[self.storage_of(table).key].words);
        self.store_words(Region::Item, address, offset, &words);
    }
}
