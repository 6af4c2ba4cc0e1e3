// Files of points as people save them: the same result, or an error that names line and cause.
#include "cli/planes/scene.hpp"

namespace texwarp::test {
namespace {

using namespace std::string_literals;

class PointFiles : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    cube(ramp).save("in.nii");
  }
  std::string table_from(const std::string& content, const std::string& flags = "") {
    write_bytes("points", content);
    const Outcome outcome = run("sample -i in.nii --points points -n linear " + flags);
    EXPECT_EQ(outcome.status, 0) << content << outcome.err;
    return outcome.out;
  }
  testing::AssertionResult refused(const std::string& content, const std::string& words) {
    write_bytes("points", content);
    return fails(1, "sample -i in.nii --points points -o out.csv", "points: " + words);
  }
};

TEST_F(PointFiles, EveryDialectGivesOneResult) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : "id\tx\ty\tz\tw\r\nA\t1.5\t-2\t0.25\t0.5\r\nB\t0\t1\t2\t\r\n"s) {
    utf16 += {c, '\0'};
  }
  for (const std::string& content : {
           "id,x,y,z,w\nA,1.5,-2,0.25,0.5\nB,0,1,2,\n"s,
           "\xEF\xBB\xBFid,x,y,z,w\r\nA,1.5,-2,0.25,0.5\r\nB,0,1,2"s,
           "id,x,y,z,w\rA,+1.50,\u22122,2.5E-1,0.5\rB,0,1,2,\r"s,
           "sep=;\nid;x;y;z;w\nA;1,5;-2;0,25;0,5\nB;0;1;2;\n"s,
           "Tips, left side;;;\n;;;\nid;x;y;z;w;;\nA;1.5;-2;0.25;0.5;;\n\n;;;\nB;0;1;2;;;\n\n"s,
           "\"id\",\"x\",\"y\",\"z\",\"w\"\n\"A\",\"1,5\",\"-2\",\"0,25\",\"0,5\"\nB,0,1,2,\"\"\n"s,
           "id , x , y , z , w\nA , 1.5\u00A0, -2 , 0.25 , 0.5\n# one more\nB , 0 , 1 , 2\n"s,
           "# id x y z w\nA   1.5  -2\t0.25 0.5\n  B 0 1 2 \n"s,
           "id|x|y|z|w\nA|1.5|-2|0.25|0.5\nid|x|y|z|w\nB|0|1|2|\n"s,
           utf16,
       }) {
    EXPECT_EQ(table_from(content), "id,x,y,z,w,value\nA,1.5,-2,0.25,0.5,116.25\nB,0,1,2,,109\n")
        << content;
  }
}

TEST_F(PointFiles, ColumnsAreFoundByNameOrByBeingTheOnlyNumbers) {
  for (const std::string content : {
           "1.5,-2,0.25\n",
           "Tips\n1,5;-2;0,25\n",
           "1,5 -2 0,25\n",
           "tip,1.5,-2,0.25,left\n",
           "Z,n,Y,X\n0.25,7,-2,1.5\n",
           "Pos X (mm),y_mm,z [cm]\n1.5,-2,0.025\n",
           "label,r,a,s\nF,-1.5,2,0.25\n",
           "n,x,y,z\n-,mm,[mm],cm\nF,1.5,-2,0.025\n",
           "x,y,z,t,label\n1.5,-2,0.25,0,1\n",
       }) {
    EXPECT_THAT(table_from(content), testing::EndsWith(",116.25\n")) << content;
  }
  EXPECT_EQ(table_from("7,1.5,-2,0.25\n", "--columns 2,3,4"),
            "column1,x,y,z,value\n7,1.5,-2,0.25,116.25\n");
  for (const std::string flags : {"--columns c,b,a", "--columns 3,2,1"}) {
    EXPECT_EQ(table_from("a,b,c\n0.25,-2,1.5\n", flags), "a,b,c,value\n0.25,-2,1.5,116.25\n");
  }
}

TEST_F(PointFiles, MayComeThroughAPipe) {
  EXPECT_EQ(
      run("sample -i in.nii -n Linear --points pipe", "mkfifo pipe; echo 1.5,-2,0.25 >pipe &").out,
      "x,y,z,value\n1.5,-2,0.25,116.25\n");
}

TEST_F(PointFiles, ThousandsAreNeverGuessed) {
  EXPECT_TRUE(refused("x\ty\tz\n1,250\t0\t0\n", "line 2: x is '1,250', where ',' may mark"));
  EXPECT_TRUE(refused("x;y;z\n1.250;0;0\n", "line 2: x is '1.250', where '.' may mark"));
  EXPECT_THAT(column(table_from("x\ty\tz\n1,250\t0\t0\n", "--decimal comma"), "x"),
              testing::ElementsAre(1.25));
  EXPECT_THAT(column(table_from("x;y;z\n-1.250,5;0;0\n1 250;0;0\n1,250;0;0\n"), "x"),
              testing::ElementsAre(-1250.5, 1250, 1.25));
  EXPECT_THAT(column(table_from("x;y;z;w\n0,5;0;0;0,5\n0;0;0;1.250,5\n0;0;0;1 250\n"), "w"),
              testing::ElementsAre(0.5, 1250.5, 1250));
}

TEST_F(PointFiles, TextStaysText) {
  EXPECT_EQ(table_from("x,y,z,=a,b,c,d,e\n0,0,0,=1+1,-3,@x,\"a, \"\"b\"\"\nc\",007\n"
                       "0,0,0,+A1,-L4,#1,5\" nail,\"q;=r\"\n"),
            "x,y,z,'=a,b,c,d,e,value\n0,0,0,'=1+1,-3,'@x,\"a, \"\"b\"\"\nc\",007,100\n"
            "0,0,0,'+A1,'-L4,#1,\"5\"\" nail\",\"q;=r\",100\n");
  EXPECT_EQ(table_from("n;x;y;z\nSch\xE4"
                       "del;0;0;0\n"),
            "n,x,y,z,value\nSch\xE4"
            "del,0,0,0,100\n");
  table_from("\xEF\xBB\xBFn,x,y,z\n\u00E4,0,0,0\n", "-o out.csv");
  EXPECT_EQ(read_bytes("out.csv"), "\xEF\xBB\xBFn,x,y,z,value\n\u00E4,0,0,0,100\n");
}

TEST_F(PointFiles, FaultsNameLineAndCause) {
  EXPECT_TRUE(refused("x,y,z,n\n1,2,3,\"a\nb\"\n\n1,two,3\n", "line 5: y is 'two', which is not"));
  EXPECT_TRUE(refused("x,y,z\n1,2,nan\n", "line 2: z is 'nan'"));
  EXPECT_TRUE(refused("x,y,z\n#N/A,2,3\n1,2,3\n", "line 2: x is '#N/A'"));
  EXPECT_TRUE(refused("#REF!,2,3\n1,2,3\n", "line 1: "));
  EXPECT_TRUE(refused("x,y,z\n1,2\n", "line 2: z is missing"));
  EXPECT_TRUE(refused("x,y,z\n1,5,2,5,3,5\n", "line 2: 6 cells for 3 columns"));
  EXPECT_TRUE(refused("x;y;z\n1,5;2;3\n1.5;2;3\n", "line 3: x is '1.5', but the decimal mark"));
  EXPECT_TRUE(refused("x,y,z,n\n1,2,3,\"a\n4,5,6,b\n", "line 2: a quote is never closed"));
  EXPECT_TRUE(refused("x,y,z,x\n1,2,3,4\n", "line 1: several columns could be x"));
  EXPECT_TRUE(refused("i,j,k\n1,2,3\n", "line 1: no columns are named x, y and z"));
  EXPECT_TRUE(refused("x (px),y (px),z (px)\n1,2,3\n", "line 1: no columns are named"));
  EXPECT_TRUE(refused("7,1,2,3\n", "line 1: 4 numbers and no header"));
  EXPECT_TRUE(refused("1,2\n1,2,3\n", "line 1: this is neither a header nor a point"));
  EXPECT_TRUE(refused("x,y\n1,2\n", "no line is a header that names x, y, z"));
  EXPECT_TRUE(refused("n,x,y,z\nA,1,2,3\nB,1,0,0\nTotal,2,2,3\n", "line 4: 'Total' marks a row"));
  EXPECT_TRUE(refused("x,y,z\n", "holds no points"));
  EXPECT_TRUE(refused("PK\x03\x04", "is a workbook"));
}

TEST_F(PointFiles, FiducialFilesSayTheirAxes) {
  const auto file = [](const std::string& system, const std::string& rows) {
    return "# Markups fiducial file version = 4.11\n" + system +
           "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n" + rows;
  };
  const std::string old_row = "F_0,1.5,-2,0.25,0,0,0,1,1,1,0,F-1,,\n";
  const std::string new_rows =
      "1,1.5,-2,0.25,0,0,0,1,1,1,0,F-1,,,2,0\n2,0,0,0,0,0,0,1,1,1,0,F-2,,,0,0\n";
  for (const auto& [content, value] : {std::pair{file("", old_row), 87.25},
                                       {file("# CoordinateSystem = 0\n", old_row), 87.25},
                                       {file("# CoordinateSystem = RAS\n", new_rows), 87.25},
                                       {file("# CoordinateSystem = LPS\n", new_rows), 116.25}}) {
    EXPECT_THAT(column(table_from(content), "value"), testing::ElementsAre(value)) << content;
  }
  EXPECT_TRUE(refused(file("# CoordinateSystem = 2\n", old_row), "line 2: the coordinate system"));
}

TEST_F(PointFiles, MarkupsSayTheirAxesAndUnits) {
  const auto file = [](const std::string& members, const std::string& position) {
    return R"({"markups": [{"type": "Fiducial", )" + members +
           R"("controlPoints": [{"label": "F-1", "position": )" + position +
           R"(}, {"label": "F-2", "position": "", "positionStatus": "undefined"}]}]})";
  };
  const std::string lps = "label,x,y,z,description,value\nF-1,1.5,-2,0.25,,116.25\n";
  EXPECT_EQ(table_from(file("", "[1.5, -2, 0.25]"), "--ras"), lps);
  EXPECT_EQ(
      table_from(file(R"("coordinateUnits": ["um", "UCUM", "micrometer"],)", "[1500, -2000, 250]")),
      lps);
  EXPECT_EQ(table_from(file(R"("coordinateSystem": "RAS",)", "[-1.5, 2, 0.25]")),
            "label,r,a,s,description,value\nF-1,-1.5,2,0.25,,116.25\n");
  EXPECT_TRUE(refused(file("", "[1, 2]"), "markup 1: control point 1: the position [1,2]"));
  EXPECT_TRUE(refused(file(R"("coordinateSystem": "IJK",)", "[1, 2, 3]"), "markup 1: the coord"));
  EXPECT_TRUE(refused("{\n\"markups\": [}", "parse error at line 2"));
  const std::string nest = std::string(200000, '[') + std::string(200000, ']');
  EXPECT_TRUE(refused(file("", nest), "markup 1: control point 1: the position [...]"));
  EXPECT_TRUE(refused("{}", "has no list of markups"));
}

}  // namespace
}  // namespace texwarp::test
