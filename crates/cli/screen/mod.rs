//! The full-screen parts. A view draws `Line`s and turns keys into an answer; it calls no operation.

mod browser;
mod dialog;
mod frame;
mod input;
mod key;
mod list;
mod manager;
mod overlay;
mod pager;
mod picker;
mod review;
mod terminal;
mod text;

pub(crate) use self::browser::Browser;
pub(crate) use self::dialog::{Ask, Menu, Message};
pub(crate) use self::key::Key;
pub(crate) use self::manager::{Found, Manager, Request, Skill, SkillId};
pub(crate) use self::picker::{Choice, InstalledNames, Picker, listed_name};
pub(crate) use self::review::ReviewView;
pub(crate) use self::terminal::{IDLE, Screen, View, is_open, lend_terminal};
