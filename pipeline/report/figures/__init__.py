"""The report's figures. Labels, shapes and places tell things apart, so that colour never has to."""
