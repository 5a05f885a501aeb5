//! Serde support for validated types that are written as one string.

/// Implements `Serialize` through `Display` and `Deserialize` through `FromStr`, so that a value
/// read from a file has passed the same checks as one made in code.
#[doc(hidden)]
#[macro_export]
macro_rules! serde_as_string {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(
                &self,
                serializer: S,
            ) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(
                deserializer: D,
            ) -> std::result::Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Defines an enum whose variants each have a stable name, used in text and in JSON alike.
#[doc(hidden)]
#[macro_export]
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $type:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $type {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $type {
            #[doc(hidden)]
            #[allow(dead_code)]
            $visibility const ALL: &[Self] = &[$(Self::$variant),*];

            /// The stable name, as JSON and files spell it.
            $visibility fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                $(if text.trim().eq_ignore_ascii_case($name) {
                    return Ok(Self::$variant);
                })*
                Err($crate::Error::new(
                    $crate::ErrorKind::Usage,
                    format!("`{text}` is not one of: {}", [$($name),*].join(", ")),
                ))
            }
        }

        $crate::serde_as_string!($type);
    };
}
