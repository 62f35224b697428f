//! The tables of ACEmulator's world database that are read, and their columns.

use crate::content::weenie::Group;

/// What the rows of a table are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rows {
    Weenies,
    Instances,
    Links,
    Numbers(Group),
    Strings,
    Positions,
    Generators,
    CreateLists,
    Emotes,
    EmoteActions,
    /// Properties that bear on nothing here. Each must have a weenie, and its keys must not repeat.
    OtherProperties,
    Spells,
    /// Rows that name a weenie which then comes into the world with no instance.
    Suppliers,
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub name: &'static str,
    /// A statement may leave the column out.
    pub is_optional: bool,
    pub takes_null: bool,
}

pub(super) struct Table {
    pub name: String,
    pub rows: Rows,
    /// Every column in order, or for a table that [is open](Self::is_open) those that are read.
    pub columns: Vec<Column>,
    /// The numbers of the columns that are read, in the order in which they are wanted.
    pub wanted: Vec<usize>,
}

const PLACE: &str = "obj_Cell_Id origin_X origin_Y origin_Z angles_W angles_X angles_Y angles_Z";
const NULLABLE_PLACE: &str = "obj_Cell_Id? origin_X? origin_Y? origin_Z? angles_W? angles_X? angles_Y? angles_Z?";
const SPELL_PLACE: &str = "position_Obj_Cell_ID? position_Origin_X? position_Origin_Y? position_Origin_Z? \
    position_Angles_W? position_Angles_X? position_Angles_Y? position_Angles_Z?";
const PROPERTY: &str = "id? *object_Id *type *value";

/// Each table's name, rows and columns. `*` marks the columns that are read, `?` those that take NULL, and `=` those
/// that have some other default. A second list of columns, if there is one, follows the first and is all read.
#[rustfmt::skip]
const SCHEMA: &[(&str, Rows, &str, &str)] = &[
    ("weenie", Rows::Weenies, "*class_Id? *class_Name *type= last_Modified=", ""),
    ("landblock_instance", Rows::Instances, "*guid? *weenie_Class_Id *is_Link_Child last_Modified=", PLACE),
    ("landblock_instance_link", Rows::Links, "id? *parent_GUID *child_GUID last_Modified=", ""),
    ("spell", Rows::Spells, "*id?", SPELL_PLACE),
    ("recipe", Rows::Suppliers, "*success_W_C_I_D?", ""),
    ("encounter", Rows::Suppliers, "*weenie_Class_Id?", ""),
    ("_int", Rows::Numbers(Group::Int), PROPERTY, ""),
    ("_bool", Rows::Numbers(Group::Bool), PROPERTY, ""),
    ("_float", Rows::Numbers(Group::Float), PROPERTY, ""),
    ("_d_i_d", Rows::Numbers(Group::DataId), PROPERTY, ""),
    ("_i_i_d", Rows::Numbers(Group::InstanceId), PROPERTY, ""),
    ("_string", Rows::Strings, PROPERTY, ""),
    ("_position", Rows::Positions, "id? *object_Id *position_Type", PLACE),
    ("_generator", Rows::Generators,
        "id? *object_Id *probability= *weenie_Class_Id delay? init_Create= max_Create= when_Create= *where_Create= \
        stack_Size? palette_Id? shade?", NULLABLE_PLACE),
    ("_create_list", Rows::CreateLists,
        "id? *object_Id *destination_Type *weenie_Class_Id stack_Size= palette *shade try_To_Bond", ""),
    ("_emote", Rows::Emotes,
        "*id? *object_Id category probability= weenie_Class_Id? style? substyle? quest? vendor_Type? min_Health? \
        max_Health?", ""),
    ("_emote_action", Rows::EmoteActions,
        "id? *emote_Id *order *type delay= extent= motion? message? test_String? min? max? min_64? max_64? min_Dbl? \
        max_Dbl? stat? display? amount? amount_64? hero_X_P_64? percent? *spell_Id? wealth_Rating? treasure_Class? \
        treasure_Type? p_Script? sound? destination_Type? *weenie_Class_Id? stack_Size? palette? shade? try_To_Bond?",
        NULLABLE_PLACE),
    ("_anim_part", Rows::OtherProperties, "*object_Id *index?", ""),
    ("_attribute", Rows::OtherProperties, "*object_Id *type?", ""),
    ("_attribute_2nd", Rows::OtherProperties, "*object_Id *type?", ""),
    ("_body_part", Rows::OtherProperties, "*object_Id *key?", ""),
    ("_book", Rows::OtherProperties, "*object_Id", ""),
    ("_book_page_data", Rows::OtherProperties, "*object_Id *page_Id?", ""),
    ("_event_filter", Rows::OtherProperties, "*object_Id *event?", ""),
    ("_int64", Rows::OtherProperties, "*object_Id *type?", ""),
    ("_palette", Rows::OtherProperties, "*object_Id *sub_Palette_Id? *offset? *length?", ""),
    ("_skill", Rows::OtherProperties, "*object_Id *type?", ""),
    ("_spell_book", Rows::OtherProperties, "*object_Id *spell?", ""),
    ("_texture_map", Rows::OtherProperties, "*object_Id *index? *old_Id?", ""),
];

impl Table {
    pub fn all() -> Vec<Self> {
        SCHEMA.iter().map(|&(name, rows, columns, place)| Self::new(name, rows, columns, place)).collect()
    }

    fn new(name: &str, rows: Rows, columns: &'static str, place: &'static str) -> Self {
        let first = columns.split_whitespace().map(|word| (word.trim_start_matches('*'), word.starts_with('*')));
        let words: Vec<_> = first.chain(place.split_whitespace().map(|word| (word, true))).collect();
        let column = |&(word, _): &(&'static str, bool)| Column {
            name: word.trim_end_matches(['?', '=']),
            is_optional: word.ends_with(['?', '=']),
            takes_null: word.ends_with('?'),
        };
        Self {
            name: if name.starts_with('_') { format!("weenie_properties{name}") } else { name.into() },
            rows,
            columns: words.iter().map(column).collect(),
            wanted: (0..words.len()).filter(|&index| words[index].1).collect(),
        }
    }

    /// Whether the table has more columns than are listed here.
    pub fn is_open(&self) -> bool {
        matches!(self.rows, Rows::OtherProperties | Rows::Spells | Rows::Suppliers)
    }

    /// The number of the column with this name. It is usually `likely`.
    pub fn column(&self, name: &[u8], likely: usize) -> Option<usize> {
        let is_named = |&index: &usize| self.columns[index].name.as_bytes().eq_ignore_ascii_case(name);
        (likely..self.columns.len()).chain(0..likely.min(self.columns.len())).find(is_named)
    }

    /// The columns of a row that names none, if no CREATE TABLE has given them.
    pub fn usual_order(&self) -> Option<Vec<Option<usize>>> {
        // An instance has a computed column, so no row of it can go without a list.
        (!self.is_open() && self.rows != Rows::Instances).then(|| (0..self.columns.len()).map(Some).collect())
    }
}
