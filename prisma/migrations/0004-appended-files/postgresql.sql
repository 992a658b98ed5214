-- AlterTable
ALTER TABLE "leafwise_dataset" ADD COLUMN     "appended" TEXT NOT NULL DEFAULT '[]';
