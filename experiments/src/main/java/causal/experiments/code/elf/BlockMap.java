package causal.experiments.code.elf;

/** The innermost frame and the line of each address of a block, as the compiler gave them. */
final class BlockMap {
    private final Overlay<Frame> frames = new Overlay<>(Frame.NAMELESS);
    private final Overlay<SourceLine> lines = new Overlay<>(SourceLine.UNKNOWN);
    private boolean hasLines;

    /** What is known without debug information. */
    BlockMap(Span block, Frame symbol) {
        frames.paint(block, symbol);
    }

    static BlockMap read(Span block, Frame symbol, DebugInfo debug, Functions functions) {
        debug.trim();
        BlockMap map = new BlockMap(block, symbol);
        for (DebugInfo.Cover cover : debug.coversOf(block)) {
            functions.paintFrames(cover, map.frames);
            map.paintLines(debug.linesOf(cover.unit().root()), cover.span(), functions.droppedOver(cover));
        }
        return map;
    }

    /** Of several rows at one address, the last describes the instruction there. */
    private void paintLines(LineTable table, Span span, DroppedCode dropped) {
        SourceLine line = SourceLine.UNKNOWN;
        long start = span.start();
        int first = Math.min(table.firstAfter(start - 1), Math.max(0, table.firstAfter(start) - 1));
        for (int i = first; i < table.size(); i++) {
            LineTable.Row row = table.row(i);
            long address = row.address();
            if (address >= span.end() || address < 0) break;
            if (dropped.owns(row, address, frames)) continue;
            if (address > start) {
                paint(new Span(start, address), line);
                start = address;
            }
            line = row.endsCode() ? SourceLine.UNKNOWN : row.line();
        }
        paint(new Span(start, span.end()), line);
    }

    void paint(Span span, SourceLine line) {
        if (!line.isKnown()) return;
        lines.paint(span, line);
        hasLines = true;
    }

    Overlay<Frame> frames() {
        return frames;
    }

    Overlay<SourceLine> lines() {
        return lines;
    }

    boolean hasLines() {
        return hasLines;
    }
}
