//! The catalog in a tool's description, where a client cuts what is too long.

use skillfetch_format::{MAX_DESCRIPTION_LENGTH, excerpt, one_line, visible};

use crate::{Catalog, Skill};

/// The characters of each description, from the most generous to the least that still tell something.
const DESCRIPTION_LENGTHS: [usize; 8] = [MAX_DESCRIPTION_LENGTH, 400, 250, 160, 110, 80, 55, 40];

const WHOLE: &str = "The skills:\n";
const SHORTENED: &str = "The skills; search_skills has their whole descriptions:\n";

/// The length of `text` for the strictest client: JavaScript counts UTF-16 code units.
pub(crate) fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// `skill` as one item of a list, with no more than `characters` of its description.
pub(crate) fn line(skill: &Skill, characters: usize) -> String {
    let description = one_line(skill.description());
    format!("- {}: {}\n", skill.name(), visible(&excerpt(&description, characters)))
}

impl Catalog {
    /// The fullest of these that fits into `room`: the XML; a line for each skill, with ever shorter
    /// descriptions; as many names as there is room for.
    pub(crate) fn overview(&self, room: usize) -> String {
        let list = |characters: usize| {
            let heading = if characters == MAX_DESCRIPTION_LENGTH { WHOLE } else { SHORTENED };
            let lines = self.skills.iter().map(|skill| line(skill, characters));
            let mut text = heading.to_owned();
            for line in lines {
                text.push_str(&line);
                if length(&text) > room {
                    return None;
                }
            }
            Some(text)
        };
        (Some(self.to_xml()).filter(|xml| length(xml) <= room))
            .or_else(|| DESCRIPTION_LENGTHS.into_iter().find_map(list))
            .unwrap_or_else(|| self.names_within(room))
    }

    fn names_within(&self, room: usize) -> String {
        let total = self.skills.len();
        let mut text = format!(
            "There are {total} skills, too many to describe here. Before you start on a task, call \
             search_skills with a few words about it. Their names:"
        );
        let rest = |count: usize| format!(" and {count} more");
        let room = room.saturating_sub(length(&rest(total)));
        for (index, skill) in self.skills.iter().enumerate() {
            let item = format!(" {}{}", skill.name(), if index + 1 < total { "," } else { "" });
            if length(&text) + length(&item) > room {
                return text + &rest(total - index);
            }
            text.push_str(&item);
        }
        text
    }
}
