package causal.experiments.code.elf;

/** Numbers from the DWARF standard, named as in dwarf.h. */
final class Dw {
    static final int TAG_ARRAY_TYPE = 0x01;
    static final int TAG_CLASS_TYPE = 0x02;
    static final int TAG_FORMAL_PARAMETER = 0x05;
    static final int TAG_LEXICAL_BLOCK = 0x0b;
    static final int TAG_POINTER_TYPE = 0x0f;
    static final int TAG_REFERENCE_TYPE = 0x10;
    static final int TAG_COMPILE_UNIT = 0x11;
    static final int TAG_STRUCTURE_TYPE = 0x13;
    static final int TAG_SUBROUTINE_TYPE = 0x15;
    static final int TAG_TYPEDEF = 0x16;
    static final int TAG_UNION_TYPE = 0x17;
    static final int TAG_UNSPECIFIED_PARAMETERS = 0x18;
    static final int TAG_INLINED_SUBROUTINE = 0x1d;
    static final int TAG_MODULE = 0x1e;
    static final int TAG_BASE_TYPE = 0x24;
    static final int TAG_CATCH_BLOCK = 0x25;
    static final int TAG_CONST_TYPE = 0x26;
    static final int TAG_SUBPROGRAM = 0x2e;
    static final int TAG_TRY_BLOCK = 0x32;
    static final int TAG_VOLATILE_TYPE = 0x35;
    static final int TAG_RESTRICT_TYPE = 0x37;
    static final int TAG_NAMESPACE = 0x39;
    static final int TAG_RVALUE_REFERENCE_TYPE = 0x42;
    static final int TAG_SKELETON_UNIT = 0x4a;
    static final int TAG_GNU_FORMAL_PARAMETER_PACK = 0x4108;

    static final int AT_NAME = 0x03;
    static final int AT_STMT_LIST = 0x10;
    static final int AT_LANGUAGE = 0x13;
    static final int AT_COMP_DIR = 0x1b;
    static final int AT_PRODUCER = 0x25;
    static final int AT_ABSTRACT_ORIGIN = 0x31;
    static final int AT_ARTIFICIAL = 0x34;
    static final int AT_DECL_COLUMN = 0x39;
    static final int AT_DECL_FILE = 0x3a;
    static final int AT_DECL_LINE = 0x3b;
    static final int AT_DECLARATION = 0x3c;
    static final int AT_EXTERNAL = 0x3f;
    static final int AT_SPECIFICATION = 0x47;
    static final int AT_TYPE = 0x49;
    static final int AT_ENTRY_PC = 0x52;
    static final int AT_CALL_COLUMN = 0x57;
    static final int AT_CALL_FILE = 0x58;
    static final int AT_CALL_LINE = 0x59;
    static final int AT_LINKAGE_NAME = 0x6e;
    static final int AT_DWO_NAME = 0x76;
    static final int AT_MIPS_LINKAGE_NAME = 0x2007;
    static final int AT_GNU_DWO_NAME = 0x2130;

    static final int LANG_RUST = 0x1c;

    private Dw() {}

    static boolean isCxx(long language) {
        return language == 0x04
                || language == 0x19
                || language == 0x1a
                || language == 0x21
                || language == 0x2a
                || language == 0x2b
                || language == 0x30;
    }

    static boolean isClass(int tag) {
        return tag == TAG_CLASS_TYPE || tag == TAG_STRUCTURE_TYPE || tag == TAG_UNION_TYPE;
    }

    static boolean isBlock(int tag) {
        return tag == TAG_LEXICAL_BLOCK || tag == TAG_TRY_BLOCK || tag == TAG_CATCH_BLOCK;
    }
}
