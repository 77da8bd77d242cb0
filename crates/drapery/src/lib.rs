//! A 3D engine that drapes real cloth over glTF models.
