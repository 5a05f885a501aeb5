//! The cases that the diagnostic code `local-files` stands for.

use crate::named_enum;

named_enum! {
    /// What a diagnostic with the code [`LocalFiles`](crate::Code::LocalFiles) is about.
    #[non_exhaustive]
    pub enum LocalCase {
        /// A folder that skillfetch did not write is left as it is.
        ForeignFolder = "foreign-folder",
        /// A folder that skillfetch wrote is no longer in the lock.
        LeftoverFolder = "leftover-folder",
        /// Agents read another skill of the same name.
        NameCollision = "name-collision",
        /// The folders are not as the lock says.
        Unsynced = "unsynced",
        /// The skill is pinned, so the update passes over it.
        Pinned = "pinned",
        /// `disable-unsigned` keeps the skill out of the agents' sight.
        DisabledUnsigned = "disabled-unsigned",
        /// The skill was disabled, and stays so.
        StaysDisabled = "stays-disabled",
        /// The download's source is not the one in the lock.
        OtherSource = "other-source",
        /// The source now gives less proof for the same files.
        LessProof = "less-proof",
        /// The lock claimed a signature that does not verify, and is corrected.
        FalseClaim = "false-claim",
        /// A skill is not signed with the key that is pinned, or is about to be.
        OtherKey = "other-key",
        /// A URL parameter that may be a credential is left out of the lock.
        SecretLeftOut = "secret-left-out",
        /// Unused versions are kept, because they hold the user's edits.
        EditsKept = "edits-kept",
        /// An interrupted command was finished or undone.
        Recovered = "recovered",
        /// Files that changed during a commit were set aside.
        Rescued = "rescued",
        /// Files that are no longer needed could not be deleted.
        NotTidied = "not-tidied",
        /// A lock, or a file to check or publish, cannot be read.
        Unreadable = "unreadable",
        /// A file that `publish` did not write is where it would write one.
        InTheWay = "in-the-way",
        /// A folder that is imported is not exactly what its source has.
        Imported = "imported",
        /// An interrupted command cannot be finished or undone yet.
        NotRecovered = "not-recovered",
        /// The user's own files in the history are damaged, and cannot be brought back.
        Damaged = "damaged",
        /// The folder of an agent that is set up cannot be used, and is passed over.
        SkippedFolder = "skipped-folder",
        /// The project is the home, so its folders are the user's own.
        HomeAsProject = "home-as-project",
        /// A difference is left out of a diff.
        NotCompared = "not-compared",
    }
}
