package bench;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.Rectangle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.StandardChartTheme;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.data.category.DefaultCategoryDataset;
import org.jfree.svg.SVGGraphics2D;

/** Draws the main rows on {@code double[]} as SVG: a bar for each size and each of our columns. */
final class Charts {
  private static final Map<String, String> TITLES =
      Map.of("ping-pong", "Ping-pong", "allreduce", "Allreduce");
  private static final Rectangle AREA = new Rectangle(820, 340);

  /** A dark and a light shade for the two jars on each JDK and MPI. */
  private static final List<Integer> COLOURS =
      List.of(0x0072b2, 0x7cc4ec, 0x009e73, 0x8fd0a8, 0xd55e00, 0xf0b860, 0x7b3294, 0xcc9fd6);

  private Charts() {}

  /** Writes the charts of the rows that were measured. */
  static void write(Results results, Path folder) throws IOException {
    for (String name : TITLES.keySet()) {
      DefaultCategoryDataset ratios = new DefaultCategoryDataset();
      for (Case one :
          results.cases(one -> one.row().name().equals(name) && one.storage() == Storage.DOUBLE)) {
        for (String column : results.ours) {
          Figure figure = results.columns.get(column).get(one);
          if (figure != null) {
            ratios.addValue(figure.ratio(), column, one.size().title);
          }
        }
      }
      if (ratios.getRowCount() > 0) {
        SVGGraphics2D svg = new SVGGraphics2D(AREA.width, AREA.height);
        chart(TITLES.get(name) + " on double[], two ranks", ratios).draw(svg, AREA);
        Files.writeString(folder.resolve(name + ".svg"), svg.getSVGDocument());
      }
    }
  }

  private static JFreeChart chart(String title, DefaultCategoryDataset ratios) {
    JFreeChart chart = ChartFactory.createBarChart(title, null, "Time over C's", ratios);
    theme().apply(chart);
    chart.setPadding(new RectangleInsets(8, 8, 8, 8));
    chart.getLegend().setPosition(RectangleEdge.RIGHT);
    chart.getLegend().setItemLabelPadding(new RectangleInsets(4, 6, 4, 10));
    CategoryPlot plot = chart.getCategoryPlot();
    plot.setOutlineVisible(false);
    plot.setRangeGridlineStroke(new BasicStroke(1));
    plot.addRangeMarker(new ValueMarker(1, Color.BLACK, new BasicStroke(1.5f)));
    BarRenderer bars = (BarRenderer) plot.getRenderer();
    bars.setItemMargin(0.05);
    for (int i = 0; i < ratios.getRowCount(); i++) {
      bars.setSeriesPaint(i, new Color(COLOURS.get(i % COLOURS.size())));
    }
    return chart;
  }

  private static StandardChartTheme theme() {
    StandardChartTheme theme = new StandardChartTheme("plain");
    theme.setExtraLargeFont(new Font(Font.SANS_SERIF, Font.PLAIN, 16));
    theme.setLargeFont(new Font(Font.SANS_SERIF, Font.PLAIN, 13));
    theme.setRegularFont(new Font(Font.SANS_SERIF, Font.PLAIN, 13));
    theme.setPlotBackgroundPaint(Color.WHITE);
    theme.setRangeGridlinePaint(new Color(0xdddddd));
    theme.setAxisOffset(RectangleInsets.ZERO_INSETS);
    theme.setBarPainter(new StandardBarPainter());
    return theme;
  }
}
